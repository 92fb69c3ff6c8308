// The table of tensor libraries. A reader turns a value into a descriptor, and reads no elements.
#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "plugin/core/descriptor.h"
#include "plugin/core/object.h"

namespace tensorpeek {

using Reader = Result<Descriptor> (*)(const Object&);

struct TensorType {
  std::string_view family;  // as Type::family gives it
  Reader read;
};

struct Library {
  std::string_view name;
  std::vector<TensorType> types;
};

std::span<const Library* const> all_libraries();

/// The library whose printer shows values of exactly this type, or null.
const Library* library_of(const Type& type);

/// Whether `describe` takes this type: a tensor, or a class derived from one.
bool is_tensor(const TypePtr& type);

/// The validated descriptor of a tensor, or of the one that a pointer points to.
Result<Descriptor> describe(const Object& object);

Result<Descriptor> describe_grad(const Program& program, const Descriptor& tensor);

/// The dtype of a container's elements, or an error that names their type.
Result<const DType*> element_dtype(const TypePtr& element);

}  // namespace tensorpeek
