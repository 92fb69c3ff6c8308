// A raster shrinks a picture to a few cells. Each cell records any NaN or infinity in it, so that
// shrinking cannot hide one.
#pragma once

#include <vector>

#include "formatter/array/kernels/numbers.h"
#include "formatter/pictures/picture.h"

namespace tensorpeek {

/// The sum, the extremes and the count cover only the finite elements.
struct Cell {
  WideFloat sum = 0;
  WideFloat min = WideFloat::infinity(), max = -min;
  int64_t count = 0;
  bool has_nan = false, has_inf = false;

  void add(const Cell& other);
  WideFloat mean() const { return sum / count; }
};

class Raster {
 public:
  /// The raster must have no more rows or columns than the picture.
  Raster(const Picture& picture, int rows, int columns);

  /// Adds a chunk whose flat indices count up from `flat_index`. Complex elements add magnitudes.
  void add(const Numbers& numbers, int64_t flat_index);

  const Picture& picture() const { return picture_; }
  int rows() const { return rows_; }
  int columns() const { return columns_; }
  const Cell& at(int row, int column, int channel) const;
  /// Returns the cell with its channels combined.
  Cell at(int row, int column) const;
  Cell whole() const;

 private:
  template <class T>
  void add_real(std::span<const T> values, int64_t flat_index);

  Picture picture_;
  int rows_, columns_;
  std::vector<Cell> cells_;
};

}  // namespace tensorpeek
