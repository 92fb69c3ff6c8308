// A picture shrunk to a few cells, each of which remembers whatever was not finite in it.
#pragma once

#include <limits>
#include <vector>

#include "formatter/array/kernels/numbers.h"
#include "formatter/pictures/picture.h"

namespace tensorpeek {

struct Cell {
  long double sum = 0;
  long double min = std::numeric_limits<long double>::infinity(), max = -min;
  int64_t count = 0;  // of the finite elements, which the rest above is of
  bool has_nan = false, has_inf = false;

  void add(const Cell& other);
  long double mean() const { return sum / count; }
};

class Raster {
 public:
  /// No more rows or columns than the picture has.
  Raster(const Picture& picture, int rows, int columns);

  /// Elements that follow one another in logical order from `place`, complex ones by magnitude.
  void add(const Numbers& numbers, int64_t place);

  const Picture& picture() const { return picture_; }
  int rows() const { return rows_; }
  int columns() const { return columns_; }
  const Cell& at(int row, int column, int channel) const;
  /// Of all channels.
  Cell at(int row, int column) const;
  Cell whole() const;

 private:
  Picture picture_;
  int rows_, columns_;
  std::vector<Cell> cells_;
};

}  // namespace tensorpeek
