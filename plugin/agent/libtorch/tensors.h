// Describes libtorch's tensors from inside the program.
#pragma once

#include "plugin/agent/libtorch/abi.h"
#include "plugin/agent/operation.h"

namespace tensorpeek::agent::torch {

/// Returns the tensor's StorageImpl, or the tensor itself if it has none.
const void* storage_of(const TensorImpl* tensor);

/// Completes an operand that has its object and its storage.
void describe(Operand& operand);
Operand describe(const TensorImpl* tensor);

/// Checks GPU tensors and sparse ones with libtorch's own operators.
extern const LibraryKernels torch_kernels;

}  // namespace tensorpeek::agent::torch
