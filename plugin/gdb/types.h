// Translates a gdb.Type into the core's Type.
#pragma once

#include "plugin/gdb/api.h"

namespace tensorpeek {

/// The `code` of a gdb.Type. GDB's own numbers differ between versions.
enum class TypeCode : uint8_t {
  boolean,
  integer,
  real,
  complex,
  pointer,
  reference,
  array,
  structure,
  union_type,
  alias,
  other
};

TypeCode code_of(const Py& type);
/// Returns the type of a gdb.Value, without typedefs.
Py bare_type_of(const Py& value);
int64_t size_of_type(const Py& type);
/// Returns the name behind any typedefs. C's `typedef struct {...} Name` has only its typedef's
/// name.
std::string name_of_type(Py type);

/// Returns the offset of a gdb.Field. Bit fields, static members and virtual bases have none.
std::optional<int64_t> offset_of_field(const Py& field);

/// GDB writes the type of a Fortran array as `real(kind=8) (-1:1,2)`.
bool is_fortran_array(std::string_view type_name);

class GdbType : public Type {
 public:
  /// `type` has no typedef and no qualifier.
  GdbType(Kind kind, std::string name, const Py& type, std::vector<ArrayAxis> axes = {})
      : Type(kind, std::move(name), size_of_type(type)),
        type_(type),
        code_(code_of(type)),
        axes_(std::move(axes)) {}

  const Py& handle() const { return type_; }
  TypeCode code() const { return code_; }

  bool is_same(const Type& other) const override;
  uint64_t identity_hash() const override { return type_.first_member(); }
  bool is_union() const override { return code_ == TypeCode::union_type; }
  bool has_unlisted_members() const override;
  WideFormat wide_format() const override;
  std::vector<ArrayAxis> axes() const override { return axes_; }

 private:
  std::string load_definition() const override;
  std::vector<Field> load_fields() const override;
  TypePtr load_target() const override;
  TypePtr load_template_argument(size_t index) const override;

  Py type_;
  TypeCode code_;
  std::vector<ArrayAxis> axes_;
};

using GdbTypePtr = std::shared_ptr<const GdbType>;

GdbTypePtr to_type(const Py& type);

}  // namespace tensorpeek
