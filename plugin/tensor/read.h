// From a validated descriptor to decoded elements, in as few reads as will do.
#pragma once

#include <span>

#include "formatter/array/selection.h"
#include "plugin/target/memory/read_request.h"
#include "plugin/tensor/descriptor.h"

namespace tensorpeek {

/// Raw bytes of a tensor's storage, from wherever it lives.
Result<ReadReport> read_storage(const Program& program, const Descriptor& tensor,
                                std::span<const ReadRequest> requests, DeviceAccess access);

struct Reading {
  Sample sample;
  ReadReport report;
};

/// The elements of the runs, in order. An unreadable element is marked; if all are, it fails.
Result<Reading> read_runs(const Program& program, const Descriptor& tensor,
                          std::span<const Run> runs, DeviceAccess access);

Error unreadable_memory(const Program& program, Address address);

Result<Reading> read_selection(const Program& program, const Descriptor& tensor,
                               const Selection& selection, DeviceAccess access);

}  // namespace tensorpeek
