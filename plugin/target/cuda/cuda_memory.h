#pragma once

#include <span>

#include "plugin/target/memory/read_request.h"
#include "plugin/tensor/descriptor.h"

namespace tensorpeek {

bool has_cuda_driver(const Program& program);

/// Whether cuda-gdb is looking at a thread of a kernel.
bool is_in_kernel(const Program& program);

/// Whether the memory map shows device or managed memory here. Makes no call.
bool is_cuda_address(const Program& program, Address address);

/// Reads directly in cuda-gdb, and through the program's driver elsewhere.
Result<ReadReport> read_cuda_memory(const Program& program, const Descriptor& tensor,
                                    std::span<const ReadRequest> requests, DeviceAccess access);

}  // namespace tensorpeek
