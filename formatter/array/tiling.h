// Cutting a tensor into boxes that are cheap to read, and finding one's place in them.
#pragma once

#include <span>

#include "formatter/array/layout.h"

namespace tensorpeek {

/// The offset of the element that is `position`th in row-major order.
int64_t offset_at(const Layout& layout, int64_t position);

/// `[i, j]` for the element that is `position`th in row-major order.
std::string index_text(const Shape& shape, int64_t position);

/// These axes alone, in this order.
Layout with_axes(const Layout& layout, std::span<const size_t> axes);

/// The axes that have more than one element, by falling stride.
std::vector<size_t> storage_order(const Layout& layout);

/// The same elements in the same order, on as few axes as will do, and on one at least.
Layout coalesced(const Layout& layout);

/// A box of at most `count` elements that has long runs in each of the layouts, which share a
/// shape.
Shape tile_shape(std::span<const Layout> layouts, int64_t count);

/// The tiles of a shape that is not empty, numbered in row-major order.
class Tiles {
 public:
  Tiles(const Shape& shape, Shape tile);

  int64_t count() const { return element_count(counts_); }
  /// One tile of a layout of that shape. None is larger than the first.
  Layout of(const Layout& layout, int64_t number) const;

 private:
  Shape tile_, counts_;
};

}  // namespace tensorpeek
