// A tile is a box of a tensor that is read at once. These functions choose tiles that are cheap to
// read, and locate an element by its flat index, which is its number in row-major order.
#pragma once

#include <span>

#include "formatter/array/layout.h"

namespace tensorpeek {

/// Returns the storage offset of the element with this flat index.
int64_t offset_at(const Layout& layout, int64_t flat_index);

/// Returns a layout that has only these axes, in this order.
Layout with_axes(const Layout& layout, std::span<const size_t> axes);

/// Returns the axes that have more than one element, from the largest stride to the smallest.
std::vector<size_t> storage_order(const Layout& layout);

/// Merges adjacent axes where that keeps the order of the elements. At least one axis remains.
Layout coalesced(const Layout& layout);

/// Chooses a tile of at most `count` elements that has long runs in each of the layouts. The
/// layouts must have the same shape.
Shape tile_shape(std::span<const Layout> layouts, int64_t count);

/// Cuts a shape that is not empty into tiles, and numbers them in row-major order.
class Tiles {
 public:
  Tiles(const Shape& shape, Shape tile);

  int64_t count() const { return element_count(counts_); }
  /// Returns one tile of a layout of that shape. No tile is larger than the first.
  Layout of(const Layout& layout, int64_t number) const;

 private:
  Shape tile_, counts_;
};

}  // namespace tensorpeek
