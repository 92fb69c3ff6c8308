// Copying device memory through the libcuda that the program has loaded.
#pragma once

#include <span>

#include "plugin/target/memory/read_request.h"
#include "plugin/target/program.h"

namespace tensorpeek {

inline constexpr const char* cuda_driver_library = "libcuda.so";

/// The work to wait for before copying.
enum class CudaWait : uint8_t { default_stream, torch_stream_too, whole_device };

/// What the driver knows of the memory.
struct Placement {
  int device_index;
  AddressRange allocation;  // empty if unknown
  bool capturing;
};

/// The requests must lie in one allocation.
Result<Placement> copy_with_driver(const Program& program, std::span<const ReadRequest> requests,
                                   CudaWait wait);

}  // namespace tensorpeek
