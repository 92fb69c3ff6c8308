// The `T` of a command.
#pragma once

#include <span>
#include <string_view>

#include "formatter/pictures/picture.h"
#include "plugin/commands/command.h"
#include "plugin/target/memory/read_request.h"
#include "plugin/tensor/descriptor.h"

namespace tensorpeek {

/// The flags of every command that takes a tensor.
std::span<const Flag> tensor_flags();

/// A flag such as `--shape` applies to each operand that it is for, and one that no operand takes
/// is an error.
Result<std::vector<Descriptor>> resolve_tensors(const Invocation& call,
                                                std::span<const std::string> expressions);
Result<Descriptor> resolve_tensor(const Invocation& call, std::string_view expression);

Result<Picture> picture_of(const Descriptor& tensor);

/// What `--sync` and the `device_reads` option allow a command.
DeviceAccess device_access(const Arguments& arguments);

}  // namespace tensorpeek
