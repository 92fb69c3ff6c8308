// Reads the parameters and buffers of a `torch::nn::Module`.
#pragma once

#include "plugin/target/object.h"

namespace tensorpeek {

/// Returns the address of the object's `torch::nn::Module` part, if it has one.
std::optional<Address> as_torch_module(const Object& object);

/// Returns the defined parameters and buffers of a module and its children, with the names that
/// Python's `state_dict` would give them.
Result<std::vector<std::pair<std::string, Object>>> state_of_module(const Program& program,
                                                                    Address module);

}  // namespace tensorpeek
