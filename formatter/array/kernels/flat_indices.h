// Where the elements of a chunk, which come in storage order, stand in logical order.
#pragma once

#include <algorithm>

#include "formatter/array/kernels/vectorised.h"
#include "formatter/array/print_options.h"
#include "formatter/array/tiling.h"

namespace tensorpeek {

struct FlatIndices {
  const Layout& tile;              // whose offsets are positions in the tensor's logical order
  int64_t first;                   // of the chunk, in the tile
  bool ascending;                  // whether the tile is in logical order too
  std::span<const int64_t> table;  // if not empty, the offsets are indices into these positions

  int64_t operator[](int i) const {
    const int64_t offset = offset_at(tile, first + i);
    return table.empty() ? offset : table[offset];
  }

  /// Calls `visit(i, place)` for the matches whose place is under `bound`, which it may lower.
  void each_before(const int64_t& bound, int count, const auto& is_match, const auto& visit) const {
    if ((ascending ? (*this)[0] : tile.offset) >= bound) return;
    constexpr int group = 256;
    for (int start = 0; start < count; start += group) {
      const int end = std::min(start + group, count);
      if (count_passing(start, end, is_match) == 0) continue;
      for (int i = start; i < end; ++i) {
        if (!is_match(i)) continue;
        const int64_t place = (*this)[i];
        if (place >= bound && ascending) return;
        if (place < bound) visit(i, place);
      }
    }
  }
};

}  // namespace tensorpeek
