// This kernel finds where two tensors differ, as the indices on each axis that have a mismatch. An
// indexing bug leaves a pattern there, such as every other column or only the last row.
#pragma once

#include <string>

#include "formatter/array/kernels/flat_indices.h"

namespace tensorpeek {

class MismatchPattern {
 public:
  explicit MismatchPattern(const Shape& shape);

  /// `is_mismatch` has a 1 or a 0 for each element of the chunk.
  void add(std::span<const uint8_t> is_mismatch, const FlatIndices& flat_indices);
  /// Accounts for broadcasting: each element so far recurs at these distances in flat index.
  void repeat(const Layout& distances);

  /// Describes each axis as slices, such as `:`, `1::2` or `0|4:6`. Too many of them become one
  /// range, which then also has indices with no mismatch.
  struct Description {
    std::vector<std::string> axes;
    int64_t elements = 1;  // the number that the slices select
  };
  Description describe() const;

 private:
  struct Axis {
    int64_t size, stride;
    /// A byte for each index. A very long axis has none, and only its extremes are kept.
    std::vector<uint8_t> marked;
    int64_t lowest = unlimited, highest = -1;

    void mark(int64_t index);
  };

  void mark_all_axes(int64_t flat_index);

  std::vector<Axis> axes_;
};

}  // namespace tensorpeek
