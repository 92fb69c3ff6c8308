// Finds the device of a ggml tensor from its backend buffer.
#pragma once

#include "plugin/tensor/descriptor.h"

namespace tensorpeek {

/// Returns the device that holds a tensor in a `ggml_backend_buffer`. For most backends, `data` is
/// not a real address, but an offset from an invented base.
Device ggml_device(const Program& program, Address buffer, Address data);

}  // namespace tensorpeek
