// A chunk's elements may come in storage order, but results name them by their flat indices, which
// are their numbers in row-major order.
#pragma once

#include <algorithm>

#include "formatter/array/kernels/vectorised.h"
#include "formatter/array/print_options.h"
#include "formatter/array/tiling.h"

namespace tensorpeek {

struct FlatIndices {
  const Layout& tile;              // Its offsets are the flat indices of the tile's elements.
  int64_t first;                   // The chunk starts at this element of the tile.
  bool ascending;                  // This is set if the flat indices rise through the tile.
  std::span<const int64_t> table;  // If it is not empty, it maps the offsets to flat indices.

  int64_t operator[](int i) const {
    const int64_t offset = offset_at(tile, first + i);
    return table.empty() ? offset : table[offset];
  }

  /// Calls `visit(i, flat_index)` for each match whose flat index is under `bound`. The callback
  /// may lower the bound.
  void each_before(const int64_t& bound, int count, const auto& is_match, const auto& visit) const {
    if ((ascending ? (*this)[0] : tile.offset) >= bound) return;
    constexpr int group = 256;
    for (int start = 0; start < count; start += group) {
      const int end = std::min(start + group, count);
      if (count_passing(start, end, is_match) == 0) continue;
      for (int i = start; i < end; ++i) {
        if (!is_match(i)) continue;
        const int64_t flat_index = (*this)[i];
        if (flat_index >= bound && ascending) return;
        if (flat_index < bound) visit(i, flat_index);
      }
    }
  }
};

}  // namespace tensorpeek
