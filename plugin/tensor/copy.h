#pragma once

#include "plugin/tensor/walk.h"

namespace tensorpeek {

struct TensorCopy {
  /// The elements are in row-major order, and of the original's `tile_dtype`.
  Descriptor tensor;
  WalkReport report;
};

/// The size that a copy would have. It saturates at the largest int64.
int64_t copy_size(const Descriptor& tensor);

/// Copies a tensor into the debugger's memory. The caller must have checked that there is room.
Result<TensorCopy> copy_of(const Program& program, const Descriptor& tensor, DeviceAccess access);

/// A copy to keep, which is sparse if that is smaller. Its values are of the original's
/// `tile_dtype`.
struct KeptCopy {
  Descriptor tensor;
  int64_t bytes;
  bool unsynced;
};

/// `check_size` is given the size of the copy, and may refuse it.
Result<KeptCopy> copy_to_keep(const Program& program, const Descriptor& tensor, DeviceAccess access,
                              const std::function<Result<void>(int64_t)>& check_size);

}  // namespace tensorpeek
