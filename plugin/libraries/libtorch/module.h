// Reads the parameters and buffers of a `torch::nn::Module`.
#pragma once

#include "plugin/target/object.h"

namespace tensorpeek {

/// Returns true for a class that may be a module, judging by its name and its bases.
bool may_be_module(const Type& type);

/// Returns true for a class such as `torch::nn::Linear`, which points to a module.
bool is_module_holder(const Type& type);

/// Returns what a holder points to, even if the debug information lacks the holder's members.
Result<Object> held_module(const Object& holder);

/// Returns the address of the object's `torch::nn::Module` part, if it has one.
std::optional<Address> as_torch_module(const Object& object);

/// Returns the defined parameters and buffers of a module and its children, with the names that
/// Python's `state_dict` would give them.
Result<std::vector<std::pair<std::string, Object>>> state_of_module(const Program& program,
                                                                    Address module);

/// Stands in for a member that the debug information lacks, with the parameter, buffer or child
/// that was registered under its name. Returns nullopt if there is none.
Result<std::optional<Object>> registered_member(const Program& program, Address module,
                                                std::string_view name);

/// Returns true for a `Sequential` or a `ModuleList`, whose subscript is the position of a child.
bool is_module_list(const Program& program, Address module);
Result<Object> child_of_module(const Program& program, Address module, int64_t index);

}  // namespace tensorpeek
