// These functions make views by changing a layout. None of them moves an element.
#pragma once

#include <span>

#include "formatter/array/layout.h"
#include "formatter/base/error.h"

namespace tensorpeek {

/// Turns an axis as NumPy takes it, where -1 is the last, into one that counts from 0.
Result<size_t> checked_axis(int64_t axis, size_t rank);

/// Returns the shape that NumPy's broadcasting gives the two, or nothing if they clash.
std::optional<Shape> broadcast_shape(const Shape& a, const Shape& b);

/// Repeats the layout to fill a shape that it broadcasts to.
Layout broadcast_to(const Layout& layout, const Shape& shape);

/// Removes two axes, and adds their diagonal as the last. A positive `shift` is above the main one.
Layout diagonal_of(const Layout& layout, int64_t shift, size_t row_axis, size_t column_axis);

/// Merges the neighbouring axes that are contiguous in all of the layouts, which share a shape.
void coalesce_together(std::span<Layout> layouts);

/// Takes a view whose offsets are the flat indices of `base`, and returns the same view with the
/// offsets of `base` itself. It returns nothing if no strides can express that.
std::optional<Layout> compose(const Layout& view, const Layout& base);

/// Whether each step along an axis passes over all of the faster axes, as in a slice or a
/// transpose. No two elements then share an offset.
bool has_nested_axes(const Layout& layout);

/// Returns the index of the element that has this flat index.
std::vector<int64_t> unravel(const Shape& shape, int64_t flat_index);

}  // namespace tensorpeek
