// Reads the memory of a CUDA device.
#pragma once

#include "plugin/target/cuda/cuda_driver.h"

namespace tensorpeek {

bool has_cuda_driver(const Program& program);

/// Returns true if cuda-gdb is focused on a thread of a kernel.
bool is_in_kernel(const Program& program);

/// Returns true if the memory map shows device or managed memory at the address. This calls nothing
/// in the program.
bool is_cuda_address(const Program& program, Address address);

/// Identifies the device memory that a set of read requests belongs to.
struct DeviceBuffer {
  Address base;
  /// This range is checked to lie in one allocation. It is empty if the tensor library has already
  /// given the bounds.
  AddressRange unchecked;
  const LibraryStreams* streams;  // null if the library does not say which stream it uses
};

/// Reads directly in cuda-gdb, and through the program's driver in other debuggers.
Result<ReadReport> read_cuda_memory(const Program& program, const DeviceBuffer& buffer,
                                    std::span<const ReadRequest> requests, DeviceAccess access);

}  // namespace tensorpeek
