#include "formatter/plot/raster.h"

#include <algorithm>
#include <cmath>

namespace tensorpeek {

void Cell::add(const Cell& other) {
  sum += other.sum;
  min = std::min(min, other.min);
  max = std::max(max, other.max);
  count += other.count;
  has_nan = has_nan || other.has_nan;
  has_inf = has_inf || other.has_inf;
}

bool Raster::Cursor::advance() {
  if (++index == size) {
    *this = {size, cells};
    return true;
  }
  if (excess >= size - cells) {
    excess -= size;
    ++cell;
  }
  excess += cells;
  return false;
}

Raster::Raster(const Picture& picture, int rows, int columns)
    : picture_(picture),
      rows_(rows),
      columns_(columns),
      cells_(static_cast<size_t>(rows) * columns * picture.channels()),
      row_{picture.rows(), rows},
      column_{picture.columns(), columns},
      channel_{picture.channels(), picture.channels()} {}

void Raster::add(const Numbers& numbers) {
  for (int i = 0, size = size_of(numbers); i < size; ++i) {
    const long double value = real_at(numbers, i);
    cells_[(((row_.cell * columns_) + column_.cell) * channel_.size) + channel_.cell].add(
        std::isfinite(value) ? Cell{value, value, value, 1}
                             : Cell{.has_nan = std::isnan(value), .has_inf = std::isinf(value)});
    if (channel_.advance() && column_.advance()) row_.advance();
  }
}

const Cell& Raster::at(int row, int column, int channel) const {
  return cells_[(((row * columns_) + column) * picture_.channels()) + channel];
}

Cell Raster::at(int row, int column) const {
  Cell all;
  for (int channel = 0; channel < picture_.channels(); ++channel) all.add(at(row, column, channel));
  return all;
}

Cell Raster::whole() const {
  Cell all;
  for (const Cell& cell : cells_) all.add(cell);
  return all;
}

}  // namespace tensorpeek
