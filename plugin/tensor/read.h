// Reading some of the elements of a validated tensor.
#pragma once

#include "plugin/tensor/source.h"

namespace tensorpeek {

/// Decodes the elements of the runs, in order. An unreadable element is marked. If every element is
/// unreadable, this fails.
Result<Reading> read_runs(const Program& program, const Descriptor& tensor,
                          std::span<const Run> runs, DeviceAccess access);

Result<Reading> read_selection(const Program& program, const Descriptor& tensor,
                               const Selection& selection, DeviceAccess access);

/// The tensor's header, with what a read has shown of its device.
Header header_after(const Descriptor& tensor, const ReadReport& report);

}  // namespace tensorpeek
