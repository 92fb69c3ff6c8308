// Reading the memory of a CUDA device.
#pragma once

#include "plugin/target/cuda/cuda_driver.h"

namespace tensorpeek {

bool has_cuda_driver(const Program& program);

/// Whether cuda-gdb is looking at a thread of a kernel.
bool is_in_kernel(const Program& program);

/// Whether the memory map shows device or managed memory here. This makes no call.
bool is_cuda_address(const Program& program, Address address);

/// The device memory that some reads belong to.
struct DeviceBuffer {
  Address base;
  /// This must lie in one allocation. It is empty if the library has vouched for the bounds.
  AddressRange unchecked;
  const LibraryStreams* streams;  // null if the library does not say which stream it uses
};

/// Reads directly in cuda-gdb, and through the program's driver in other debuggers.
Result<ReadReport> read_cuda_memory(const Program& program, const DeviceBuffer& buffer,
                                    std::span<const ReadRequest> requests, DeviceAccess access);

}  // namespace tensorpeek
