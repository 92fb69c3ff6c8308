// Declares what tensorpeek knows about a tensor library: its tensor types, and a reader for each. A
// reader turns a value into a descriptor, and never reads the elements.
#pragma once

#include "plugin/libraries/element_types.h"
#include "plugin/target/object.h"
#include "plugin/tensor/descriptor.h"

namespace tensorpeek {

using Reader = std::function<Result<Descriptor>(const Object&)>;

struct TensorType {
  /// This is a name as `Type::family` returns it, or the full name of one template specialisation.
  std::string family;
  Reader read;
  /// If only some specialisations are tensors, this fails for the others and gives the reason.
  /// Those are left to the debugger.
  Result<void> (*check_supported)(const Type&) = nullptr;
  /// For a view, this names the member that must itself be a tensor.
  std::string_view viewed_member;
  /// This is true if programs never keep the type in arrays, so `pointer[1]` indexes the tensor.
  bool is_always_by_pointer = false;
  /// This is set by `expression_base`.
  std::optional<size_t> derived_argument;
};

/// Declares the CRTP base class of a library's expressions, such as `Eigen::MatrixBase<Derived>`.
/// The template argument `derived_argument` is the actual class, which is reported as a lazy
/// expression if it is not a tensor.
TensorType expression_base(std::string_view family, size_t derived_argument = 0);

Failure lazy_expression(std::string_view family);

/// Lists a library's element types that cannot be recognised by their kind and size.
struct ElementTypes {
  struct Named {
    std::string_view type, dtype;
  };

  std::vector<Named> named;
  /// These are templates such as `std::complex`, whose argument is the type of both parts.
  std::vector<std::string_view> complex_families;
};

struct Library {
  /// Maps a familiar name, such as `torch::Tensor`, to the real type. The debug information may
  /// lack the alias.
  struct Alias {
    std::string_view name, type;
  };

  std::string_view name;
  std::vector<TensorType> types;
  ElementTypes elements;
  std::vector<Alias> aliases;
  /// A tensor has the first, unless its reader gives it another.
  std::vector<const Dialect*> dialects;
};

std::span<const Library* const> built_in_libraries();

/// Returns the usual dialect of a built-in library, or null if it has none.
const Dialect* dialect_of(std::string_view library);

}  // namespace tensorpeek
