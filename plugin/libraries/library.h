// What tensorpeek knows of a tensor library. A reader turns a value into a descriptor, and reads no
// elements.
#pragma once

#include "plugin/libraries/element_types.h"
#include "plugin/target/object.h"
#include "plugin/tensor/descriptor.h"

namespace tensorpeek {

using Reader = std::function<Result<Descriptor>(const Object&)>;

struct TensorType {
  /// This is as `Type::family` gives it, or else the whole name of one member of a family.
  std::string family;
  Reader read;
  /// Where only some of the family are tensors, this says why a type is left to the debugger.
  Result<void> (*check_supported)(const Type&) = nullptr;
  /// For a view, this is the member that must be a tensor itself.
  std::string_view viewed_member;
  /// Programs never keep these in arrays, so `pointer[1]` is a subscript on the tensor.
  bool is_always_by_pointer = false;
  /// This is set by `expression_base`.
  std::optional<size_t> derived_argument;
};

/// A base class of all of a library's expressions, one of whose template arguments is the derived
/// class, as in `const Eigen::MatrixBase<Derived>&`. If that is no tensor, it is a lazy expression.
TensorType expression_base(std::string_view family, size_t derived_argument = 0);

Failure lazy_expression(std::string_view family);

/// The element types that their kind and size do not identify.
struct ElementTypes {
  struct Named {
    std::string_view type, dtype;
  };

  std::vector<Named> named;
  /// Templates such as `std::complex`, whose argument is the type of both parts.
  std::vector<std::string_view> complex_families;
};

struct Library {
  /// A name that users know for a type, and that a program may have no debug information for.
  struct Alias {
    std::string_view name, type;
  };

  std::string_view name;
  std::vector<TensorType> types;
  ElementTypes elements;
  std::vector<Alias> aliases;
};

std::span<const Library* const> built_in_libraries();

}  // namespace tensorpeek
