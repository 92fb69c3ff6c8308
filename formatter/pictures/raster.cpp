#include "formatter/pictures/raster.h"

#include <algorithm>
#include <cmath>

namespace tensorpeek {
namespace {

__extension__ using Int128 = __int128;

/// Summarises every `step`th value, which is one channel. The sum has the type `Sum`.
template <class Sum, class T>
Cell summarise(std::span<const T> values, size_t step) {
  Cell cell;
  Sum sum{};
  T min{};
  T max{};
  for (size_t i = 0; i < values.size(); i += step) {
    const T value = values[i];
    if (!isfinite(value)) {
      (isnan(value) ? cell.has_nan : cell.has_inf) = true;
      continue;
    }
    if constexpr (std::is_same_v<Sum, DoubleDouble>) {
      accumulate(sum.high, sum.low, to_double_double(value));
    } else {
      sum += value;
    }
    if (cell.count++ == 0) min = max = value;
    min = std::min(min, value);
    max = std::max(max, value);
  }
  if (cell.count == 0) return cell;
  if constexpr (std::is_same_v<Sum, DoubleDouble>) sum = two_sum(sum.high, sum.low);
  return {sum, min, max, cell.count, cell.has_nan, cell.has_inf};
}

/// Sums in the quickest type that is more precise than the values and does not overflow.
template <class T>
Cell cell_of(std::span<const T> values, size_t step) {
  if constexpr (std::is_same_v<T, float>) {
    return summarise<double>(values, step);
  } else if constexpr (std::is_arithmetic_v<T>) {
    if (const Cell cell = summarise<DoubleDouble>(values, step); isfinite(cell.sum)) return cell;
  }
  return summarise<WideFloat>(values, step);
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
  std::visit(
      [&]<class T>(std::span<const T> values) {
        if constexpr (std::is_same_v<T, Element>) {
          with_magnitudes(values, [&](auto magnitudes) { this->add_real(magnitudes, flat_index); });
        } else {
          add_real(values, flat_index);
        }
      },
      numbers);
}

template <class T>
void Raster::add_real(std::span<const T> values, int64_t flat_index) {
  const int channels = picture_.channels();
  const int64_t width = picture_.columns();
  for (int64_t first = 0, end = 0; first < std::ssize(values); first = end) {
    const int64_t pixel = (flat_index + first) / channels;
    const int64_t row = Int128{pixel / width} * rows_ / picture_.rows();
    const int64_t column = Int128{pixel % width} * columns_ / width;
    const int64_t next_column_start = ((Int128{column + 1} * width) + columns_ - 1) / columns_;
    const int64_t next_cell_start = (pixel - (pixel % width) + next_column_start) * channels;
    end = std::min<int64_t>(next_cell_start - flat_index, std::ssize(values));
    for (int64_t i = first; i < std::min(first + channels, end); ++i) {
      const int64_t channel = (flat_index + i) % channels;
      cells_[(((row * columns_) + column) * channels) + channel].add(
          cell_of(values.subspan(i, end - i), channels));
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
