// Copies a sparse tensor without its zeros.
#pragma once

#include "plugin/tensor/copy.h"

namespace tensorpeek {

/// Returns false for a small part of a sparse tensor, which is quicker to copy as a dense one.
bool is_worth_copying_as_sparse(const Descriptor& tensor);

/// Copies all that the tensor's source stores into the debugger's memory.
Result<KeptCopy> sparse_copy_of(const ReadContext& context, const Descriptor& tensor);

}  // namespace tensorpeek
