// One pass over all of a tensor, or over two side by side, in a bounded amount of memory.
#pragma once

#include <functional>

#include "formatter/array/kernels/flat_indices.h"
#include "plugin/tensor/tile_reader.h"

namespace tensorpeek {

/// Up to `chunk_size` elements of each tensor, all of them readable.
struct Chunk {
  std::span<TileReader> readers;
  FlatIndices places;
  int count;

  std::span<const std::byte> bytes() const { return readers[0].bytes(places.first, count); }
  Numbers numbers(size_t tensor = 0) const { return readers[tensor].numbers(places.first, count); }
};

struct Walk {
  enum class Order : uint8_t {
    storage,  // the fastest; leaves out the repeats of an expanded axis, and sparse zeros
    runs,     // each chunk is a stretch of the logical order, and they come in any order
    logical   // slow for a large transposed tensor
  };
  /// What to do about elements that cannot be read. If none can be, or over a million cannot,
  /// the walk always fails.
  enum class Holes : uint8_t { fail, skip };

  DeviceAccess access;
  Order order;
  Holes holes = Holes::fail;
};

struct WalkReport {
  Header header;           // of the first tensor, with what reading it has shown
  Layout repeats;          // the distances in logical order at which each visited element recurs
  int64_t unreadable = 0;  // counting repeats
  int64_t zeros = 0;       // of a sparse tensor, that were not visited; they follow some that were
  bool unsynced = false;   // of any of the tensors

  int64_t copies() const { return element_count(repeats.shape); }
  /// A last line for a command that shows no header, or nothing.
  std::string_view caveat() const {
    return unsynced ? "\n<unsynced: work that is queued on the GPU may not have run>" : "";
  }
};

/// Calls never overlap, but may be on another thread, where the debugger must not be used.
using Visit = std::function<Result<void>(const Chunk&)>;

/// The tensors have one shape. Shows progress, and fails at Ctrl-C.
Result<WalkReport> walk(const Program& program, std::initializer_list<const Descriptor*> tensors,
                        const Walk& how, const Visit& visit);

}  // namespace tensorpeek
