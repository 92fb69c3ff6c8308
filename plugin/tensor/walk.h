// One pass over all of a tensor, or over several side by side, in a bounded amount of memory.
#pragma once

#include "formatter/array/kernels/flat_indices.h"
#include "plugin/tensor/fusion.h"

namespace tensorpeek {

/// Up to `chunk_size` elements of each tensor, all of them readable.
struct Chunk {
  const Readers& readers;
  FlatIndices indices;
  int count;

  std::span<const std::byte> bytes() const {
    return readers.results[0]->bytes(indices.first, count);
  }
  Numbers numbers(size_t tensor = 0) const {
    return readers.results[tensor]->numbers(indices.first, count);
  }
};

struct Walk {
  enum class Order : uint8_t {
    /// This is the fastest. It leaves out sparse zeros, and the repeats along an expanded axis.
    storage,
    /// The flat indices within each chunk are consecutive, and the chunks come in any order.
    runs,
    /// This is row-major order, which is slow for a large transposed tensor.
    logical
  };
  /// What to do about elements that cannot be read. The walk always fails if none can be read, or
  /// if over a million cannot.
  enum class Holes : uint8_t { fail, skip };

  DeviceAccess access;
  Order order;
  Holes holes = Holes::fail;
  /// If this is set, a chunk's `indices` are offsets in it, and the walk leaves nothing out.
  std::optional<Layout> labels;
};

struct WalkReport {
  /// The header of the first tensor, with what the reads have shown.
  Header header;
  /// Each visited element recurs at these distances in flat index.
  Layout repeats;
  /// The count of unreadable elements includes their repeats.
  int64_t unreadable = 0;
  /// The zeros of a sparse tensor that were not visited. They all follow some that were.
  int64_t zeros = 0;
  /// Whether the GPU may have had work queued on any of the tensors.
  bool unsynced = false;

  int64_t copies() const { return element_count(repeats.shape); }
};

/// Calls never overlap, but they may be on another thread, where the debugger must not be used.
using Visit = std::function<Result<void>(const Chunk&)>;

/// The tensors must have one shape. A walk shows its progress, and fails at Ctrl-C.
Result<WalkReport> walk(const Program& program, std::initializer_list<const Descriptor*> tensors,
                        const Walk& how, const Visit& visit);

}  // namespace tensorpeek
