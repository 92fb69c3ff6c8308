#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace tensorpeek {

inline constexpr size_t max_rank = 64;

using Shape = std::vector<int64_t>;

/// Where each element lies in its storage. Offsets and strides count elements.
struct Layout {
  Shape shape;
  std::vector<int64_t> strides;
  int64_t offset = 0;

  static Layout row_major(Shape shape);
  static Layout column_major(Shape shape);

  size_t rank() const { return shape.size(); }
  bool is_row_major() const;
};

/// The offsets of the lowest and highest element of a layout that is not empty.
struct Reach {
  int64_t lowest, highest;
};

/// Nothing if an offset overflows.
std::optional<Reach> reach(const Layout& layout);

/// Saturates at the largest int64.
int64_t element_count(const Shape& shape);

/// `[2, 3]`.
std::string bracketed(const std::vector<int64_t>& numbers);

/// As Python writes it: `(2, 3)`, `(2,)`.
std::string python_tuple(const Shape& shape);

}  // namespace tensorpeek
