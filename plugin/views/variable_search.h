// Finds the tensors in a variable of the program, each with a path that the commands take.
#pragma once

#include "plugin/target/object.h"
#include "plugin/tensor/descriptor.h"

namespace tensorpeek {

/// This many elements of each container are looked at.
inline constexpr int64_t listed_elements = 16;

struct TensorAtPath {
  std::string path;
  /// An error says why the value is not there, or how many elements are left out.
  Result<Descriptor> tensor;
};

/// `separator` goes between `name` and the name of a member. The search ends at about `most`.
std::vector<TensorAtPath> tensors_in_variable(const Object& variable, const std::string& name,
                                              std::string_view separator, size_t most);

}  // namespace tensorpeek
