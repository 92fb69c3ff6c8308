#include "formatter/numeric/statistics.h"

#include <cmath>

namespace tensorpeek {
namespace {

constexpr size_t largest_sample = size_t{1} << 16;

/// Of some values: the sums are of their distances from the first, and of the squares of those.
struct Sums {
  long double lowest, highest, sum, squares;
  int zeros;
};

template <class Sum, class T>
Sums sum_up(std::span<const T> values) {
  const T* data = values.data();
  const size_t count = values.size();
  const auto pivot = static_cast<Sum>(data[0]);
  T lowest = data[0];
  T highest = data[0];
  Sum sum = 0;
  Sum squares = 0;
  int zeros = 0;
#pragma omp simd reduction(min : lowest) reduction(max : highest) reduction(+ : sum, squares, zeros)
  for (size_t i = 0; i < count; ++i) {
    const T value = data[i];
    lowest = value < lowest ? value : lowest;
    highest = value > highest ? value : highest;
    zeros += value == 0 ? 1 : 0;
    const Sum distance = static_cast<Sum>(value) - pivot;
    sum += distance;
    squares += distance * distance;
  }
  return {static_cast<long double>(lowest), static_cast<long double>(highest), sum, squares, zeros};
}

/// In doubles, unless they would lose digits of the values or the range of their squares.
template <class T>
Sums sums_of(std::span<const T> values) {
  if constexpr (std::is_same_v<T, float> || std::is_same_v<T, double>) {
    const Sums sums = vectorised([=] { return sum_up<double>(values); });
    const long double spread = sums.highest - sums.lowest;
    const bool in_range = spread == 0 || (spread > 1e-140 && spread < 1e140);
    if (in_range || std::is_same_v<T, float>) return sums;
  }
  return sum_up<long double>(values);
}

template <class T>
void take_extreme(Statistics::Extreme& extreme, long double value, std::span<const T> values,
                  const Places& places) {
  if (value != extreme.value) extreme = {value};
  places.each_before(
      extreme.place, static_cast<int>(values.size()),
      [values, wanted = static_cast<T>(value)](int i) { return values[i] == wanted; },
      [&](int i, int64_t place) { extreme = {static_cast<long double>(values[i]), place}; });
}

}  // namespace

void Statistics::add(const Numbers& numbers, const Places& places) {
  std::visit(
      [&]<class T>(std::span<const T> values) {
        if constexpr (std::is_same_v<T, Element>) {
          std::vector<long double> magnitudes;
          magnitudes.reserve(values.size());
          for (const Element& z : values) magnitudes.push_back(Scalar{z.real, z.imag}.magnitude());
          add_real<long double>(magnitudes, places);
        } else {
          add_real(values, places);
        }
      },
      numbers);
}

template <class T>
void Statistics::add_real(std::span<const T> values, const Places& places) {
  std::span<const T> counted = values;
  std::array<T, chunk_size> finite_values;  // NOLINT(*-member-init): filled as far as it is used
  Sums sums = sums_of(values);
  if (!(sums.squares <= std::numeric_limits<long double>::max())) {
    size_t kept = 0;
    int64_t nan_count = 0;
    for (const T value : values) {
      finite_values[kept] = value;
      kept += std::isfinite(value) ? 1 : 0;
      nan_count += std::isnan(value) ? 1 : 0;
    }
    nans += nan_count;
    infinities += static_cast<int64_t>(values.size() - kept) - nan_count;
    if (kept == 0) return;
    counted = {finite_values.data(), kept};
    sums = sums_of(counted);
  }
  zeros += sums.zeros;
  merge(static_cast<int>(counted.size()), counted[0], sums.sum, sums.squares);
  if (sums.lowest <= min.value) take_extreme(min, sums.lowest, values, places);
  if (sums.highest >= max.value) take_extreme(max, sums.highest, values, places);
  sample(counted);
}

void Statistics::merge(int count, long double pivot, long double sum, long double squares) {
  if (finite == 0) origin_ = pivot;
  const long double shift = (pivot - origin_) + (sum / count) - mean_;
  const long double share = static_cast<long double>(count) / (finite + count);
  mean_ += shift * share;
  squares_ += (squares - (sum * sum / count)) + (shift * shift * share * finite);
  finite += count;
}

uint32_t Statistics::random() {
  random_state_ = (random_state_ * 6364136223846793005U) + 1442695040888963407U;
  return random_state_ >> 32;
}

// The gaps are random so that no period of the tensor, such as its channels, can bias the sample.
template <class T>
void Statistics::sample(std::span<const T> values) {
  while (next_sample_ < std::ssize(values)) {
    if (sample_.size() == largest_sample) {
      for (size_t i = 0; i < largest_sample / 2; ++i)
        sample_[i] = sample_[(2 * i) + (random() >> 31)];
      sample_.resize(largest_sample / 2);
      sample_gap_ *= 2;
    }
    sample_.push_back(values[next_sample_]);
    next_sample_ += 1 + static_cast<int64_t>(random() * uint64_t(2 * sample_gap_ - 1) >> 32);
  }
  next_sample_ -= std::ssize(values);
}

long double Statistics::deviation() const { return std::sqrt(std::max(squares_, 0.L) / finite); }

std::vector<int64_t> Statistics::histogram(int bins) const {
  std::vector<int64_t> counts(bins);
  const long double width = max.value > min.value ? (max.value - min.value) / bins : 1;
  for (const long double value : sample_)
    ++counts[std::min(static_cast<int>(static_cast<double>((value - min.value) / width)),
                      bins - 1)];
  // A sample may miss the extremes, which are known to be there.
  for (int64_t* end : {&counts.front(), &counts.back()}) *end = std::max<int64_t>(*end, 1);
  return counts;
}

}  // namespace tensorpeek
