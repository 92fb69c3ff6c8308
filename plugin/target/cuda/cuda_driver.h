// Copies device memory by calling the libcuda that the program has loaded.
#pragma once

#include <span>

#include "plugin/target/memory/read_request.h"
#include "plugin/target/program.h"

namespace tensorpeek {

inline constexpr const char* cuda_driver_library = "libcuda.so";

/// Says how to ask a tensor library for its current CUDA stream. The first function takes a device
/// index and returns a 16-byte object. The second is that object's method for the driver's handle.
struct LibraryStreams {
  const char *name, *file;
  const char *current_stream_symbol, *handle_symbol;
};

/// Says which GPU work to wait for before copying, besides the work on the default stream.
struct CudaWait {
  const LibraryStreams* streams = nullptr;
  bool whole_device = false;
};

/// Holds what the driver reported about the memory that was copied.
struct Placement {
  int device_index;
  AddressRange allocation;  // empty if unknown
  bool capturing;
};

/// Fills the read requests, which must all lie in one device allocation.
Result<Placement> copy_with_driver(const Program& program, std::span<const ReadRequest> requests,
                                   CudaWait wait);

}  // namespace tensorpeek
