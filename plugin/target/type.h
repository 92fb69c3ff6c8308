// Describes the debugged program's types. A host loads each detail on first use, and member offsets
// are computed here, so that the debugger is asked about a type only once.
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

/// Describes one axis of a strided array.
struct ArrayAxis {
  int64_t lower_bound, size, byte_stride;
};

/// The format of a floating type that takes 16 bytes. It is `either` if the debugger does not say.
enum class WideFormat : uint8_t { none, float80, float128, either };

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
    /// This is an array with its own bounds and strides, as in Fortran.
    strided_array,
    record,
    other
  };

  /// `name` must have its typedefs resolved and its qualifiers removed. The size is 0 for an
  /// incomplete type, and for an array whose bounds the debugger does not know.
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

  /// Returns true if the debugger considers the types identical. A name and a size are not enough,
  /// because two files may each define a class of that name.
  virtual bool is_same(const Type& other) const { return this == &other; }
  /// `is_same` can be slow for unrelated types, so it is called only when their hashes are equal.
  virtual uint64_t identity_hash() const { return 0; }
  virtual bool is_union() const { return false; }
  /// Returns true if the class stores more than `fields` gives: a bit field, a virtual base, or the
  /// tag of a Rust enumeration.
  virtual bool has_unlisted_members() const { return false; }
  virtual WideFormat wide_format() const { return WideFormat::none; }
  /// Returns the axes of a strided array, in the order in which its language writes the indices.
  virtual std::vector<ArrayAxis> axes() const { return {}; }

  /// Returns the name without template arguments and inline namespaces, such as `std::vector`.
  const std::string& family() const { return family_; }

  /// Returns the base classes and data members, except for bit fields and static members.
  const std::vector<Field>& fields() const;

  /// Finds a member by name, searching base classes and anonymous members too.
  std::optional<Field> field(std::string_view name) const;

  /// Returns true if the class itself, and not a base, declares the name. That includes static
  /// members, bit fields, and methods such as `operator[]`. The first call is slow.
  bool declares(std::string_view name) const;
  /// Returns the class definition as the debugger prints it.
  const std::string& definition() const;

  /// Returns the target type of a pointer or reference, the element type of an array, or else null.
  TypePtr target() const;

  /// Returns null unless that template argument is a type.
  TypePtr template_argument(size_t index) const;

 protected:
  virtual std::vector<Field> load_fields() const { return {}; }
  /// Returns the class definition as the debugger prints it, with one line for each member.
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

/// Makes a class type that has only a name, which is enough for a reader that uses fixed offsets.
TypePtr type_named(std::string name);

}  // namespace tensorpeek
