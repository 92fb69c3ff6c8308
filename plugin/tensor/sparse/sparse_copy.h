// Copies a sparse tensor without its zeros.
#pragma once

#include "plugin/tensor/source.h"

namespace tensorpeek {

struct SparseCopy {
  /// The values are of the original's `tile_dtype`.
  Descriptor tensor;
  int64_t bytes;
  bool unsynced;
};

/// Returns false for a small part of a sparse tensor, which is quicker to copy as a dense one.
bool is_worth_copying_as_sparse(const Descriptor& tensor);

/// Copies all that the tensor's source stores into the debugger's memory.
Result<SparseCopy> sparse_copy_of(const ReadContext& context, const Descriptor& tensor);

}  // namespace tensorpeek
