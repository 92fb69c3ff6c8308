#include "formatter/array/tiling.h"

#include <algorithm>

namespace tensorpeek {

int64_t offset_at(const Layout& layout, int64_t flat_index) {
  int64_t offset = layout.offset;
  for (size_t axis = layout.rank(); flat_index != 0 && axis-- > 0; flat_index /= layout.shape[axis])
    offset += flat_index % layout.shape[axis] * layout.strides[axis];
  return offset;
}

Layout with_axes(const Layout& layout, std::span<const size_t> axes) {
  Layout result{.offset = layout.offset};
  for (const size_t axis : axes) {
    result.shape.push_back(layout.shape[axis]);
    result.strides.push_back(layout.strides[axis]);
  }
  return result;
}

std::vector<size_t> storage_order(const Layout& layout) {
  std::vector<size_t> axes;
  for (size_t axis = 0; axis < layout.rank(); ++axis) {
    if (layout.shape[axis] > 1) axes.push_back(axis);
  }
  std::ranges::sort(axes, {},
                    [&](size_t axis) { return std::pair(-std::abs(layout.strides[axis]), axis); });
  return axes;
}

Layout coalesced(const Layout& layout) {
  Layout result{{1}, {1}, layout.offset};
  for (size_t axis = 0; axis < layout.rank(); ++axis) {
    const int64_t size = layout.shape[axis];
    if (size == 1) continue;
    if (result.shape.back() > 1 && result.strides.back() != size * layout.strides[axis]) {
      result.shape.push_back(1);
      result.strides.push_back(0);
    }
    result.shape.back() *= size;
    result.strides.back() = layout.strides[axis];
  }
  return result;
}

Shape tile_shape(std::span<const Layout> layouts, int64_t count) {
  const Shape& shape = layouts.front().shape;
  if (element_count(shape) <= count) return shape;
  Shape tile(shape.size(), 1);
  // Each layout in turn doubles its innermost axis that is not yet whole.
  for (size_t turn = 0;; ++turn) {
    auto axes = storage_order(layouts[turn % layouts.size()]);
    while (tile[axes.back()] == shape[axes.back()]) axes.pop_back();
    int64_t& size = tile[axes.back()];
    const int64_t room = count / (element_count(tile) / size);
    const int64_t wanted = std::min(2 * size, shape[axes.back()]);
    size = std::min(wanted, room);
    if (size < wanted) return tile;
  }
}

Tiles::Tiles(const Shape& shape, Shape tile) : tile_(std::move(tile)) {
  for (size_t axis = 0; axis < shape.size(); ++axis)
    counts_.push_back(((shape[axis] - 1) / tile_[axis]) + 1);
}

Layout Tiles::of(const Layout& layout, int64_t number) const {
  Layout part = layout;
  for (size_t axis = tile_.size(); axis-- > 0; number /= counts_[axis]) {
    const int64_t corner = number % counts_[axis] * tile_[axis];
    part.shape[axis] = std::min(tile_[axis], layout.shape[axis] - corner);
    part.offset += corner * layout.strides[axis];
  }
  return part;
}

}  // namespace tensorpeek
