#include "formatter/pictures/raster.h"

#include <algorithm>
#include <cmath>

namespace tensorpeek {
namespace {

__extension__ using Int128 = __int128;

constexpr double largest_double = std::numeric_limits<double>::max();
constexpr size_t channel_axis = 2;

/// A finite number stays finite.
double saturated(const WideFloat& value) {
  const auto rounded = static_cast<double>(value);
  return isfinite(value) ? std::clamp(rounded, -largest_double, largest_double) : rounded;
}

/// It keeps four sums, which do not wait for each other.
template <class T>
[[gnu::always_inline]] inline double strided_sum(const T* values, int64_t count, int64_t stride) {
  std::array<double, 4> parts{};
  int64_t i = 0;
  for (; i + 4 <= count; i += 4) {
    for (int k = 0; k < 4; ++k) parts[k] += static_cast<double>(values[(i + k) * stride]);
  }
  for (; i < count; ++i) parts[0] += static_cast<double>(values[i * stride]);
  return (parts[0] + parts[1]) + (parts[2] + parts[3]);
}

template <class T>
bool are_all_finite(const T* values, int64_t count) {
  const auto is_finite = [=](int i) { return std::abs(static_cast<double>(values[i])) < infinity; };
  return count_passing(0, static_cast<int>(count), is_finite) == count;
}

template <class T>
std::array<T, 2> extremes_among(const T* values, int64_t count) {
  return vectorised([=] {
    T least = values[0];
    T most = values[0];
#pragma omp simd reduction(min : least) reduction(max : most)
    for (int64_t i = 0; i < count; ++i) {
      least = values[i] < least ? values[i] : least;
      most = values[i] > most ? values[i] : most;
    }
    return std::array{least, most};
  });
}

/// Axes of size 1 come first, and then the others from the largest stride to the smallest.
std::array<size_t, 3> axes_as_stored(const Layout& layout) {
  std::array<size_t, 3> axes{0, 1, 2};
  std::ranges::stable_sort(axes, std::greater(), [&](size_t axis) {
    return layout.shape[axis] == 1 ? unlimited : std::abs(layout.strides[axis]);
  });
  return axes;
}

}  // namespace

Bins::Bins(int64_t size, int64_t cells, int64_t span) : span_(span), starts_(cells + 1, size) {
  const int64_t whole = span / cells;
  const int64_t rest = span % cells;
  for (int64_t cell = 0; cell < cells; ++cell)
    starts_[cell] = (cell * whole) + (rest == 0 ? 0 : ((cell * rest) + cells - 1) / cells);
}

Bins Bins::by_step(int64_t size, int64_t step) {
  const int64_t cells = cells_in(size, step);
  return {size, cells, cells * step};
}

int64_t Bins::cell_of(int64_t index) const {
  return index == 0 ? 0 : static_cast<int64_t>(Int128{index} * cells() / span_);
}

Raster::Raster(const Picture& picture, Bins rows, Bins columns, bool is_pattern,
               const WideFloat& origin)
    : picture_(picture),
      bins_{std::move(rows), std::move(columns), Bins::by_step(picture.channels(), 1)},
      order_(axes_as_stored(picture.layout)),
      reading_order_(with_axes(picture.layout, order_)),
      is_pattern_(is_pattern),
      origin_(origin),
      weight_(std::exp2(-std::ceil(std::log2(1. * bins_[0].size_of(0) * bins_[1].size_of(0))))),
      sums_(cell(this->rows(), 0)) {
  if (is_pattern) tallies_.resize(sums_.size());
  if (picture.kind != Picture::Kind::line) return;
  lows_.resize(sums_.size(), std::nan(""));
  highs_ = lows_;
}

void Raster::add(const Numbers& numbers, const FlatIndices& flat_indices) {
  const auto add_converted = [&](auto values) {
    converted_.clear();
    for (const auto& value : values)
      converted_.push_back(saturated(origin_ == 0 ? WideFloat(value) : value - origin_));
    add_real<double>(converted_, flat_indices);
  };
  std::visit(
      [&]<class T>(std::span<const T> values) {
        if constexpr (std::is_same_v<T, Element>) {
          with_magnitudes(values, add_converted);
        } else if (origin_ == 0) {
          add_real(values, flat_indices);
        } else {
          add_converted(values);
        }
      },
      numbers);
}

template <class T>
void Raster::add_real(std::span<const T> values, const FlatIndices& flat_indices) {
  if (is_pattern_) {
    for (int i = 0; i < std::ssize(values); ++i) {
      if (values[i] != 0) add_one(cell_at(flat_indices[i]), static_cast<double>(values[i]));
    }
    return;
  }
  // A run crosses the innermost axis, and the next one too if the innermost has the channels.
  const Shape& shape = reading_order_.shape;
  const int64_t run = shape[2] * (order_[2] == channel_axis ? shape[1] : 1);
  for (int64_t flat_index = flat_indices[0]; !values.empty();) {
    const int64_t count = std::min<int64_t>(std::ssize(values), run - (flat_index % run));
    add_run(values.first(count), flat_index);
    values = values.subspan(count);
    flat_index += count;
  }
}

template <class T>
void Raster::add_run(std::span<const T> values, int64_t flat_index) {
  const bool is_interleaved = order_[2] == channel_axis;
  const int64_t channels = is_interleaved ? picture_.channels() : 1;
  const size_t axis = order_[is_interleaved ? 1 : 2];
  const Bins& bins = bins_[axis];
  const size_t cell_stride = axis == 0 ? cell(1, 0) : cell(0, 1);

  for (int64_t first = 0; first < std::min<int64_t>(channels, std::ssize(values)); ++first) {
    int64_t index = (flat_index + first) / channels % picture_.layout.shape[axis];
    const int64_t end = index + ((std::ssize(values) - first + channels - 1) / channels);
    size_t into = cell_at(flat_index + first);
    const T* next = &values[first];
    for (int64_t bin = bins.cell_of(index);; ++bin, into += cell_stride) {
      const int64_t count = std::min(bins.start_of(bin + 1), end) - index;
      add_to_cell(into, next, count, channels);
      index += count;
      if (index == end) break;
      next += count * channels;
    }
  }
}

template <class T>
[[gnu::always_inline]] inline void Raster::add_to_cell(size_t cell, const T* values, int64_t count,
                                                       int64_t stride) {
  if (lows_.empty()) {
    if (const double sum = strided_sum(values, count, stride); std::isfinite(sum)) {
      sums_[cell] += sum * weight_;
      return;
    }
  } else if (stride == 1 && count >= 16 && are_all_finite(values, count)) {
    // A line is drawn from its extremes alone.
    for (const T extreme : extremes_among(values, count))
      add_one(cell, static_cast<double>(extreme));
    return;
  }
  for (int64_t i = 0; i < count; ++i) add_one(cell, static_cast<double>(values[i * stride]));
}

void Raster::add_one(size_t cell, double value) {
  if (!std::isfinite(value)) {
    tallies_.resize(sums_.size());
    ++(std::isnan(value) ? tallies_[cell].nans : tallies_[cell].infinities);
    return;
  }
  sums_[cell] += value * weight_;
  if (is_pattern_) ++tallies_[cell].nonzeros;
  if (lows_.empty()) return;
  lows_[cell] = std::fmin(lows_[cell], value);
  highs_[cell] = std::fmax(highs_[cell], value);
}

size_t Raster::cell_at(int64_t flat_index) const {
  std::array<int64_t, 3> at{};
  for (int i = 2; i >= 0; --i) {
    at[order_[i]] = bins_[order_[i]].cell_of(flat_index % reading_order_.shape[i]);
    flat_index /= reading_order_.shape[i];
  }
  return cell(at[0], at[1], static_cast<int>(at[2]));
}

/// Calls `visit(cell, finite, nonfinite)` with the counts of each cell's elements.
template <class Visit>
void Raster::each_cell(const Visit& visit) const {
  size_t next = 0;
  for (int64_t row = 0; row < rows(); ++row) {
    for (int64_t column = 0; column < columns(); ++column) {
      const int64_t area = bins_[0].size_of(row) * bins_[1].size_of(column);
      for (int channel = 0; channel < picture_.channels(); ++channel, ++next) {
        const Tally tally = tallies_.empty() ? Tally{} : tallies_[next];
        const int64_t nonfinite = tally.nans + tally.infinities;
        visit(next, is_pattern_ ? tally.nonzeros : area - nonfinite, nonfinite);
      }
    }
  }
}

void Raster::finish(const WideFloat& least, const WideFloat& most) {
  // Rounding must not make a pattern in a flat picture.
  const double low = saturated(least - origin_);
  const double high = saturated(most - origin_);
  const double unit = 1 / weight_;
  int64_t speckles = 0;
  each_cell([&](size_t cell, int64_t finite, int64_t nonfinite) {
    sums_[cell] =
        finite == 0 ? std::nan("") : std::min(std::max(sums_[cell] / finite * unit, low), high);
    speckles += nonfinite > 0 && nonfinite < finite ? 1 : 0;
  });
  if (tallies_.empty()) return;

  is_speckled_ = lows_.empty() && speckles > std::max<int64_t>(std::ssize(sums_) / 4, 16);
  marks_.resize(sums_.size());
  each_cell([&](size_t cell, int64_t finite, int64_t nonfinite) {
    if (nonfinite > 0 && (nonfinite >= finite || !is_speckled_)) {
      marks_[cell] = tallies_[cell].nans > 0 ? Mark::nan : Mark::inf;
    } else if (nonfinite > 0) {
      marks_[cell] = Mark::speckled;
    } else if (finite == 0) {
      marks_[cell] = Mark::empty;
    }
  });
  tallies_ = {};
}

}  // namespace tensorpeek
