#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace tensorpeek {

inline constexpr size_t max_rank = 64;

using Shape = std::vector<int64_t>;

/// A layout says where each element lies in storage. Offsets and strides count elements.
struct Layout {
  Shape shape;
  std::vector<int64_t> strides;
  int64_t offset = 0;

  static Layout row_major(Shape shape);
  static Layout column_major(Shape shape);

  size_t rank() const { return shape.size(); }
  bool is_row_major() const;
};

/// A reach holds the lowest and the highest offset of any element of a layout.
struct Reach {
  int64_t lowest, highest;
};

/// Returns nothing if an offset overflows. The layout must not be empty.
std::optional<Reach> reach(const Layout& layout);

/// The count saturates at the largest int64 instead of overflowing.
int64_t element_count(const Shape& shape);

/// Formats the numbers as `[2, 3]`.
std::string bracketed(const std::vector<int64_t>& numbers);

/// Formats the shape as Python does: `(2, 3)` or `(2,)`.
std::string python_tuple(const Shape& shape);

}  // namespace tensorpeek
