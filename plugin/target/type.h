// The debugged program's types. A host fills them in on first use, and the core does all the
// arithmetic on members, so that the debugger is asked about a type only once.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace tensorpeek {

class Type;
using TypePtr = std::shared_ptr<const Type>;

struct Field {
  std::string name;  // empty for a base class, and for an anonymous struct or union
  int64_t offset;
  TypePtr type;
};

/// One axis of a strided array.
struct ArrayAxis {
  int64_t lower_bound, size, byte_stride;
};

class Type {
 public:
  enum class Kind : uint8_t {
    boolean,
    signed_integer,
    unsigned_integer,
    real,
    complex,
    pointer,
    reference,
    array,
    /// An array with bounds and strides of its own, as in Fortran.
    strided_array,
    record,
    other
  };

  /// `name` has no typedef and no qualifier. The size is 0 for an incomplete type, and for an
  /// array whose bounds the debugger does not know.
  Type(Kind kind, std::string name, int64_t size);
  virtual ~Type() = default;
  Type(const Type&) = delete;
  Type& operator=(const Type&) = delete;

  Kind kind() const { return kind_; }
  const std::string& name() const { return name_; }
  int64_t size() const { return size_; }
  bool is_integer() const {
    return kind_ == Kind::signed_integer || kind_ == Kind::unsigned_integer;
  }

  /// Whether the debugger takes them for one type. A name and a size are not enough: two files may
  /// each have a class of that name.
  virtual bool is_same(const Type& other) const { return this == &other; }
  /// `is_same` is asked only of types that agree in this, as it can be slow for others.
  virtual uint64_t identity_hash() const { return 0; }
  virtual bool is_union() const { return false; }
  /// Of a strided array, in the order in which its language writes the indices.
  virtual std::vector<ArrayAxis> axes() const { return {}; }

  /// The name without template arguments and inline namespaces: `std::vector`.
  const std::string& family() const { return family_; }

  /// Base classes and data members, but not bit fields or static members.
  const std::vector<Field>& fields() const;

  /// The member of this name, here or in a base class or anonymous member.
  std::optional<Field> field(std::string_view name) const;

  /// Whether the class itself, and not a base, declares this name in any way. That covers static
  /// members, bit fields, and methods such as `operator[]`. It is slow the first time.
  bool declares(std::string_view name) const;
  /// As the debugger writes it.
  const std::string& definition() const;

  /// What a pointer, reference or array is of; otherwise null.
  TypePtr target() const;

  /// Null unless that argument is a type.
  TypePtr template_argument(size_t index) const;

 protected:
  virtual std::vector<Field> load_fields() const { return {}; }
  /// The definition of a class as the debugger writes it, with a line for each member.
  virtual std::string load_definition() const { return {}; }
  virtual TypePtr load_target() const { return nullptr; }
  virtual TypePtr load_template_argument(size_t /*index*/) const { return nullptr; }

 private:
  Kind kind_;
  std::string name_, family_;
  int64_t size_;
  mutable std::optional<std::vector<Field>> fields_;
  mutable std::optional<std::string> definition_;
  mutable TypePtr target_;
  mutable std::vector<TypePtr> template_arguments_;
};

/// A class of which only the name is known. That is enough for a reader that goes by offsets.
TypePtr type_named(std::string name);

}  // namespace tensorpeek
