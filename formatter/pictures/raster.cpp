#include "formatter/pictures/raster.h"

#include <algorithm>
#include <cmath>

namespace tensorpeek {
namespace {

using Wide = __int128;

long double real_of(const Element& z) { return Scalar{z.real, z.imag}.magnitude(); }
double real_of(float value) { return value; }  // quicker, and wide enough for their sum
long double real_of(auto value) { return value; }

/// Summarises every `step`th value, which is one channel.
Cell cell_of(auto values, size_t step) {
  using Real = decltype(real_of(values[0]));
  Cell cell;
  Real sum = 0;
  Real min = std::numeric_limits<Real>::infinity();
  Real max = -min;
  for (size_t i = 0; i < values.size(); i += step) {
    const Real value = real_of(values[i]);
    if (!std::isfinite(value)) {
      (std::isnan(value) ? cell.has_nan : cell.has_inf) = true;
      continue;
    }
    sum += value;
    min = std::min(min, value);
    max = std::max(max, value);
    ++cell.count;
  }
  cell.add({sum, min, max});
  return cell;
}

}  // namespace

void Cell::add(const Cell& other) {
  sum += other.sum;
  min = std::min(min, other.min);
  max = std::max(max, other.max);
  count += other.count;
  has_nan = has_nan || other.has_nan;
  has_inf = has_inf || other.has_inf;
}

Raster::Raster(const Picture& picture, int rows, int columns)
    : picture_(picture),
      rows_(rows),
      columns_(columns),
      cells_(static_cast<size_t>(rows) * columns * picture.channels()) {}

void Raster::add(const Numbers& numbers, int64_t flat_index) {
  const int channels = picture_.channels();
  const int64_t width = picture_.columns();
  for (int64_t first = 0, end = 0; first < size_of(numbers); first = end) {
    const int64_t pixel = (flat_index + first) / channels;
    const int64_t row = Wide{pixel / width} * rows_ / picture_.rows();
    const int64_t column = Wide{pixel % width} * columns_ / width;
    const int64_t next_column_start = ((Wide{column + 1} * width) + columns_ - 1) / columns_;
    const int64_t next_cell_start = (pixel - (pixel % width) + next_column_start) * channels;
    end = std::min<int64_t>(next_cell_start - flat_index, size_of(numbers));
    for (int64_t i = first; i < std::min(first + channels, end); ++i) {
      cells_[(((row * columns_) + column) * channels) + ((flat_index + i) % channels)].add(
          std::visit([&](auto values) { return cell_of(values.subspan(i, end - i), channels); },
                     numbers));
    }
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
