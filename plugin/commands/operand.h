// The `T` of a command.
#pragma once

#include <span>
#include <string_view>

#include "formatter/plot/picture.h"
#include "plugin/commands/command.h"
#include "plugin/core/descriptor.h"
#include "plugin/memory/piece.h"

namespace tensorpeek {

/// The flags of every command that takes a tensor.
std::span<const Flag> tensor_flags();

/// With two operands, `--shape`, `--as` and their like are for whichever of them needs them.
enum class SpareFlags : uint8_t { refused, ignored };

Result<Descriptor> resolve_tensor(const Invocation& call, std::string_view expression,
                                  SpareFlags spare = SpareFlags::refused);

Result<Picture> picture_of(const Descriptor& tensor);

/// What `--sync` and the `device_reads` option allow a command.
DeviceAccess device_access(const Arguments& arguments);

}  // namespace tensorpeek
