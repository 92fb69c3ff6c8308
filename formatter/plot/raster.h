// A picture shrunk to a few cells, each of which remembers whatever was not finite in it.
#pragma once

#include <limits>
#include <vector>

#include "formatter/numeric/numbers.h"
#include "formatter/plot/picture.h"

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

  /// The next elements in logical order, complex ones by magnitude.
  void add(const Numbers& numbers);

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

  /// Follows an index of the picture, and that of its cell, without dividing.
  struct Cursor {
    int64_t size, cells, index = 0, cell = 0, excess = 0;

    /// Whether it has gone back to the start.
    bool advance();
  };
  Cursor row_, column_, channel_;
};

}  // namespace tensorpeek
