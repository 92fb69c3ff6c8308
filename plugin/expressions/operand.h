// The `T` of a command.
#pragma once

#include "plugin/expressions/flags.h"
#include "plugin/tensor/descriptor.h"

namespace tensorpeek {

/// The flags of every command that takes a tensor.
std::span<const Flag> tensor_flags();

/// A flag such as `--shape` applies to each operand that it is meant for. One that no operand takes
/// is an error.
Result<std::vector<Descriptor>> resolve_tensors(const Program& program, const Flags& arguments,
                                                std::span<const std::string> expressions);

}  // namespace tensorpeek
