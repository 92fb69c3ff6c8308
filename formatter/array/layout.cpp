#include "formatter/array/layout.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <limits>

namespace tensorpeek {
namespace {

int64_t saturating_product(int64_t a, int64_t b) {
  int64_t product = 0;
  return __builtin_mul_overflow(a, b, &product) ? std::numeric_limits<int64_t>::max() : product;
}

}  // namespace

Layout Layout::column_major(Shape shape) {
  std::vector<int64_t> strides;
  int64_t stride = 1;
  for (const int64_t size : shape) {
    strides.push_back(stride);
    stride = saturating_product(stride, std::max<int64_t>(size, 1));
  }
  return {std::move(shape), std::move(strides)};
}

Layout Layout::row_major(Shape shape) {
  Layout layout = column_major({shape.rbegin(), shape.rend()});
  std::ranges::reverse(layout.strides);
  layout.shape = std::move(shape);
  return layout;
}

bool Layout::is_row_major() const {
  if (element_count(shape) == 0) return true;
  int64_t dense = 1;
  for (size_t axis = rank(); axis-- > 0;) {
    if (shape[axis] != 1 && strides[axis] != dense) return false;
    if (__builtin_mul_overflow(dense, shape[axis], &dense)) dense = INT64_MAX;
  }
  return true;
}

std::optional<Reach> reach(const Layout& layout) {
  Reach result{layout.offset, layout.offset};
  for (size_t axis = 0; axis < layout.rank(); ++axis) {
    int64_t span = 0;
    if (__builtin_mul_overflow(layout.shape[axis] - 1, layout.strides[axis], &span))
      return std::nullopt;
    int64_t& end = span < 0 ? result.lowest : result.highest;
    if (__builtin_add_overflow(end, span, &end)) return std::nullopt;
  }
  return result;
}

int64_t element_count(const Shape& shape) {
  int64_t count = 1;
  for (const int64_t size : shape) count = saturating_product(count, size);
  return count;
}

std::string bracketed(const std::vector<int64_t>& numbers) {
  return fmt::format("[{}]", fmt::join(numbers, ", "));
}

std::string python_tuple(const Shape& shape) {
  return fmt::format("({}{})", fmt::join(shape, ", "), shape.size() == 1 ? "," : "");
}

}  // namespace tensorpeek
