#include "formatter/array/kernels/statistics.h"

#include <cmath>

#include "formatter/array/decimal.h"
#include "formatter/array/kernels/chunk_sums.h"

namespace tensorpeek {
namespace {

constexpr size_t largest_sample = size_t{1} << 16;

template <class T>
void take_extreme(Statistics::Extreme& extreme, const WideFloat& value, std::span<const T> values,
                  const FlatIndices& flat_indices) {
  if (value != extreme.value) extreme = {value};
  flat_indices.each_before(
      extreme.flat_index, static_cast<int>(values.size()),
      [values, wanted = static_cast<T>(value)](int i) { return values[i] == wanted; },
      [&](int i, int64_t flat_index) { extreme = {values[i], flat_index}; });
}

/// Returns how many digits, up to about `wanted`, are the same for every number within `error` of
/// `value`. The result is 0 if even the first digit is uncertain.
int certain_digits(const WideFloat& value, const WideFloat& error, int wanted) {
  const auto is_certain = [&](int digits) {
    return rounded_text(value - error, digits) == rounded_text(value + error, digits);
  };
  // A value near a tie cannot be rounded with certainty, but can be shown with one more digit.
  if (!is_certain(wanted) && is_certain(wanted + 1)) return wanted + 1;
  while (wanted > 0 && !is_certain(wanted)) --wanted;
  return wanted;
}

}  // namespace

void Statistics::add(const Numbers& numbers, const FlatIndices& flat_indices) {
  std::visit(
      [&]<class T>(std::span<const T> values) {
        if constexpr (std::is_same_v<T, Element>) {
          with_magnitudes(values, [&]<class Real>(std::span<const Real> magnitudes) {
            constexpr double epsilon = std::is_same_v<Real, double>
                                           ? 2 * std::numeric_limits<double>::epsilon()
                                           : WideFloat::epsilon;
            magnitude_epsilon_ = std::max(magnitude_epsilon_, epsilon);
            add_real(magnitudes, flat_indices);
          });
        } else {
          add_real(values, flat_indices);
        }
      },
      numbers);
}

template <class T>
void Statistics::add_real(std::span<const T> values, const FlatIndices& flat_indices) {
  const ChunkSums sums = sum_chunk(values, is_precise_, expects_finite_);
  const int count = static_cast<int>(values.size()) - sums.nans - sums.infinities;
  expects_finite_ = count == std::ssize(values);
  nans += sums.nans;
  infinities += sums.infinities;
  if (count == 0) return;
  zeros += sums.zeros;
  merge(count, sums);
  squares_error_ += 2 * (count + 2) * sums.epsilon * sums.squares;
  add_to_total(values, count, sums);
  if (sums.lowest <= min.value) take_extreme(min, sums.lowest, values, flat_indices);
  if (sums.highest >= max.value) take_extreme(max, sums.highest, values, flat_indices);
  sample(values);
}

template <class T>
void Statistics::add_to_total(std::span<const T> values, int count, const ChunkSums& sums) {
  if constexpr (std::is_floating_point_v<T>) {
    const auto largest = static_cast<double>(std::max(-sums.lowest, sums.highest));
    if (!ExactSum::fits_a_double(largest, sums.lowest_bit))
      return total_.add_all(values, largest, sums.lowest_bit);
    total_.add(sums.sum);
    total_.add(sums.pivot * count);
  } else if constexpr (std::is_integral_v<T>) {
    T high = 0;
    uint64_t low = 0;
    for (const T value : values) {
      high += value >> 32;
      low += value & 0xffffffff;
    }
    total_.add(WideFloat(high) * 0x1p32);
    total_.add(low);
  } else {
    for (const T& value : values) total_.add(isfinite(value) ? value : 0);
  }
}

void Statistics::add_zeros(int64_t count) {
  if (count == 0) return;
  zeros += count;
  unsampled_zeros_ += count;
  merge(count, {});
}

/// Combines the moments as in the parallel variance algorithm of Chan, Golub and LeVeque.
void Statistics::merge(int64_t count, const ChunkSums& sums) {
  if (finite == 0) origin_ = sums.pivot;
  const WideFloat mean_distance = sums.sum / count;
  const WideFloat shift = (sums.pivot - origin_) + mean_distance - mean_;
  const WideFloat step = shift * count / (finite + count);
  mean_ += step;
  squares_ += (sums.squares - (sums.sum * mean_distance)) + (shift * step * finite);
  finite += count;
  ++merges_;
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
    if (isfinite(values[next_sample_])) sample_.push_back(values[next_sample_]);
    next_sample_ += 1 + static_cast<int64_t>(random() * uint64_t(2 * sample_gap_ - 1) >> 32);
  }
  next_sample_ -= std::ssize(values);
}

WideFloat Statistics::deviation() const { return sqrt(std::max<WideFloat>(squares_, 0) / finite); }

/// Bounds the root mean square of the errors in the magnitudes of complex elements.
WideFloat Statistics::magnitude_error() const {
  return magnitude_epsilon_ * hypot(mean(), deviation());
}

std::string Statistics::mean_text(int digits) const {
  // The sum is exact, but magnitudes are not. They are never negative, so nothing cancels.
  if (magnitude_epsilon_ > 0) {
    const WideFloat value = mean();
    digits = std::max(
        certain_digits(value, (magnitude_epsilon_ + WideFloat::epsilon) * value, digits), 1);
  }
  return total_.mean_text(finite, digits);
}

std::string Statistics::magnitude_text(const WideFloat& magnitude, int digits) const {
  return rounded_text(
      magnitude, std::max(certain_digits(magnitude, magnitude_epsilon_ * magnitude, digits), 1));
}

std::string Statistics::deviation_text(int digits) const {
  if (finite == 1 || (min.value == max.value && magnitude_error() == 0)) return "0";
  const WideFloat value = deviation();
  const WideFloat error = (value > 0 ? squares_error_ / finite / value : 0) +
                          (2 * (merges_ + 1) * WideFloat::epsilon * (value + abs(mean_))) +
                          magnitude_error();
  digits = certain_digits(value, error, digits);
  return digits > 0 ? rounded_text(value, digits) : "under " + rounded_text(2 * (value + error), 1);
}

std::vector<int64_t> Statistics::histogram(int bins) const {
  std::vector<int64_t> counts(bins);
  const WideFloat bins_per_unit = max.value > min.value ? bins / (max.value - min.value) : 1;
  const auto bin_of = [&](const WideFloat& value) -> int64_t& {
    const auto bin = static_cast<double>((value - min.value) * bins_per_unit);
    return counts[std::min(static_cast<int>(bin), bins - 1)];
  };
  for (const WideFloat& value : sample_) ++bin_of(value);
  if (unsampled_zeros_ > 0) bin_of(0) += unsampled_zeros_ / sample_gap_;
  // A sample may miss the extremes, which are known to be there.
  for (int64_t* end : {&counts.front(), &counts.back()}) *end = std::max<int64_t>(*end, 1);
  return counts;
}

}  // namespace tensorpeek
