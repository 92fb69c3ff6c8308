#pragma once

#include "plugin/tensor/descriptor.h"

namespace tensorpeek {

/// Where the elements of a tensor in a `ggml_backend_buffer` are. For most backends, `data` is no
/// address at all, but an offset from a base that they make up.
Device ggml_device(const Program& program, Address buffer, Address data);

}  // namespace tensorpeek
