// Finds the tensor arguments of a function that has no debug information, from the parameter types
// in its symbol and the calling convention.
#pragma once

#include "plugin/target/object.h"

namespace tensorpeek {

struct TensorArgument {
  std::string name;  // `arg0` for the first parameter, not counting `this`
  Object object;     // a tensor, an optional one, or an array of them
};

/// Returns nothing unless the selected frame is at the start of such a function. It fails if the
/// registers can be matched to the parameters in no way, or in more than one.
Result<std::vector<TensorArgument>> tensor_arguments(const Program& program);

/// Returns nullopt unless the name is that of one of those.
Result<std::optional<Object>> tensor_argument_named(const Program& program, std::string_view name);

}  // namespace tensorpeek
