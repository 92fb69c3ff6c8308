#include "formatter/array/views.h"

#include <algorithm>

#include "formatter/array/tiling.h"

namespace tensorpeek {

Result<size_t> checked_axis(int64_t axis, size_t rank) {
  const auto count = static_cast<int64_t>(rank);
  if (axis >= -count && axis < count) return axis < 0 ? axis + count : axis;
  if (rank == 0) return fail("axis {} is out of range: a scalar has no axes", axis);
  return fail("axis {} is out of range: expected {} to {}", axis, -count, count - 1);
}

std::optional<Shape> broadcast_shape(const Shape& a, const Shape& b) {
  if (a.size() < b.size()) return broadcast_shape(b, a);
  Shape shape = a;
  for (size_t i = 0; i < b.size(); ++i) {
    int64_t& size = shape[a.size() - b.size() + i];
    if (size != b[i] && size != 1 && b[i] != 1) return std::nullopt;
    if (size == 1) size = b[i];
  }
  return shape;
}

Layout broadcast_to(const Layout& layout, const Shape& shape) {
  Layout wider{shape, Shape(shape.size()), layout.offset};
  for (size_t i = 0; i < layout.rank(); ++i) {
    if (layout.shape[i] > 1) wider.strides[shape.size() - layout.rank() + i] = layout.strides[i];
  }
  return wider;
}

Layout diagonal_of(const Layout& layout, int64_t shift, size_t row_axis, size_t column_axis) {
  Layout view{.offset = layout.offset};
  for (size_t axis = 0; axis < layout.rank(); ++axis) {
    if (axis == row_axis || axis == column_axis) continue;
    view.shape.push_back(layout.shape[axis]);
    view.strides.push_back(layout.strides[axis]);
  }
  const int64_t row = -std::clamp<int64_t>(shift, -layout.shape[row_axis], 0);
  const int64_t column = std::clamp<int64_t>(shift, 0, layout.shape[column_axis]);
  const int64_t size = std::min(layout.shape[row_axis] - row, layout.shape[column_axis] - column);
  // The strides of an empty tensor have not been validated, so they are not used.
  const bool has_elements = size > 0 && element_count(layout.shape) > 0;
  if (has_elements)
    view.offset += (row * layout.strides[row_axis]) + (column * layout.strides[column_axis]);
  view.shape.push_back(size);
  view.strides.push_back(
      has_elements && size > 1 ? layout.strides[row_axis] + layout.strides[column_axis] : 1);
  return view;
}

void coalesce_together(std::span<Layout> layouts) {
  if (layouts.empty() || element_count(layouts[0].shape) == 0) return;
  for (size_t inner = layouts[0].rank(); inner-- > 1;) {
    const auto can_merge = [&](const Layout& layout) {
      return layout.shape[inner] == 1 || layout.shape[inner - 1] == 1 ||
             layout.strides[inner - 1] == layout.shape[inner] * layout.strides[inner];
    };
    if (!std::ranges::all_of(layouts, can_merge)) continue;
    for (auto& [shape, strides, offset] : layouts) {
      if (shape[inner] > 1) strides[inner - 1] = strides[inner];
      shape[inner - 1] *= shape[inner];
      shape.erase(shape.begin() + static_cast<int64_t>(inner));
      strides.erase(strides.begin() + static_cast<int64_t>(inner));
    }
  }
}

std::optional<Layout> compose(const Layout& view, const Layout& base) {
  Layout result{view.shape, Shape(view.rank()), base.offset};
  if (element_count(view.shape) == 0) return result;
  const Shape origin = unravel(base.shape, view.offset);
  for (size_t k = 0; k < base.rank(); ++k) result.offset += origin[k] * base.strides[k];

  // A step along an axis of the view is a step in the index of the base. That stays true of the
  // whole view if its corners are all inside the base.
  Shape lowest = origin;
  Shape highest = origin;
  for (size_t axis = 0; axis < view.rank(); ++axis) {
    if (view.shape[axis] == 1) continue;
    const Shape next = unravel(base.shape, view.offset + view.strides[axis]);
    for (size_t k = 0; k < base.rank(); ++k) {
      const int64_t step = next[k] - origin[k];
      if (std::abs(step) > (base.shape[k] - 1) / (view.shape[axis] - 1)) return std::nullopt;
      (step < 0 ? lowest : highest)[k] += step * (view.shape[axis] - 1);
      if (lowest[k] < 0 || highest[k] >= base.shape[k]) return std::nullopt;
      result.strides[axis] += step * base.strides[k];
    }
  }
  return result;
}

bool has_nested_axes(const Layout& layout) {
  int64_t reached = 0;
  const std::vector<size_t> axes =
      element_count(layout.shape) == 0 ? std::vector<size_t>() : storage_order(layout);
  for (auto axis = axes.rbegin(); axis != axes.rend(); ++axis) {
    const int64_t distance = std::abs(layout.strides[*axis]);
    if (distance <= reached) return false;
    reached += (layout.shape[*axis] - 1) * distance;
  }
  return true;
}

std::vector<int64_t> unravel(const Shape& shape, int64_t flat_index) {
  std::vector<int64_t> index(shape.size());
  for (size_t axis = shape.size(); axis-- > 0; flat_index /= shape[axis])
    index[axis] = flat_index % shape[axis];
  return index;
}

}  // namespace tensorpeek
