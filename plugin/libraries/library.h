// The table of tensor libraries. A reader turns a value into a descriptor, and reads no elements.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "plugin/target/object.h"
#include "plugin/tensor/descriptor.h"

namespace tensorpeek {

using Reader = std::function<Result<Descriptor>(const Object&)>;

struct TensorType {
  std::string family;  // as Type::family gives it, or the whole name of one member of a family
  Reader read;
  /// Where only some of the family are tensors: says why a type is left to the debugger.
  Result<void> (*check_supported)(const Type&) = nullptr;
  /// Set by `expression_base`.
  std::optional<size_t> derived_argument;
};

/// A base class of all of a library's expressions, one of whose template arguments is the derived
/// class, as in `const Eigen::MatrixBase<Derived>&`. If that is no tensor, it is a lazy expression.
TensorType expression_base(std::string_view family, size_t derived_argument = 0);

tl::unexpected<Error> lazy_expression(std::string_view family);

struct Library {
  std::string_view name;
  std::vector<TensorType> types;
};

std::span<const Library* const> all_libraries();

/// Adds to the library `defined`, or replaces the type of that family there. As with LLDB's
/// formatters, this holds for every debugger in the process.
void define_type(TensorType type);

/// How often `define_type` has been called. When it changes, a host forgets what it has matched.
size_t definition_count();

/// The library whose printer shows values of this type, or null.
const Library* library_of(const Type& type);

/// Whether `describe` takes this type: a tensor, or a class derived from one.
bool is_tensor(const TypePtr& type);

/// Why a type that belongs to a tensor library is no tensor: a lazy expression, say.
std::optional<Error> refusal_of(const Type& type);

/// The validated descriptor of a tensor, or of the one that a pointer points to.
Result<Descriptor> describe(const Object& object);

/// For a value that the debugger has saved, and that points to its elements.
Error elements_not_kept();

Result<Descriptor> describe_grad(const Program& program, const Descriptor& tensor);

/// The dtype of a container's elements, or an error that names their type.
Result<const DType*> element_dtype(const TypePtr& element);

}  // namespace tensorpeek
