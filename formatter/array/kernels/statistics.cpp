#include "formatter/array/kernels/statistics.h"

#include <bit>
#include <cmath>

#include "formatter/base/text.h"

namespace tensorpeek {

/// Of some finite values: the sums are of their distances from a pivot, and of the squares.
struct Sums {
  long double lowest, highest, sum, squares;
  int zeros, nans, infinities;
  int lowest_bit;       // each value is a multiple of 2 to this power
  long double epsilon;  // of the type that the sums were taken in
};

namespace {

constexpr size_t largest_sample = size_t{1} << 16;

template <class T>
constexpr bool is_float_or_double = std::is_same_v<T, float> || std::is_same_v<T, double>;
template <class T>
using BitsOf = std::conditional_t<sizeof(T) == 4, uint32_t, uint64_t>;

/// From the bits of the smallest magnitude but zero, and from the OR of the bits of all the values.
template <class T>
int lowest_bit_of(BitsOf<T> smallest, BitsOf<T> any) {
  constexpr int fraction_bits = std::numeric_limits<T>::digits - 1;
  const int exponent =
      std::max<int>(smallest >> fraction_bits, 1) - (std::numeric_limits<T>::max_exponent - 1);
  return exponent - fraction_bits + std::min(std::countr_zero(any), fraction_bits);
}

/// Unless `Checked`, it takes every value to be finite, and its squares show if one was not.
template <class Sum, bool Checked, class T>
Sums sum_up(std::span<const T> values, T pivot) {
  using Bits = BitsOf<T>;
  const T* data = values.data();
  T lowest = pivot;
  T highest = pivot;
  Sum sum = 0;
  Sum squares = 0;
  int zeros = 0;
  int nans = 0;
  int others = 0;
  Bits under_smallest = ~Bits{0};
  Bits any = 0;
#pragma omp simd reduction(min : lowest, under_smallest) reduction(max : highest) \
    reduction(| : any) reduction(+ : sum, squares, zeros, nans, others)
  for (size_t i = 0; i < values.size(); ++i) {
    T value = data[i];
    zeros += value == 0 ? 1 : 0;
    if constexpr (Checked) {
      nans += std::isnan(value) ? 1 : 0;
      others += std::isfinite(value) ? 0 : 1;
      value = std::isfinite(value) ? value : pivot;
    }
    if constexpr (is_float_or_double<T>) {
      const Bits under = (std::bit_cast<Bits>(value) << 1) - 1;  // the largest, for a zero
      under_smallest = under < under_smallest ? under : under_smallest;
      any |= std::bit_cast<Bits>(value);
    }
    lowest = value < lowest ? value : lowest;
    highest = value > highest ? value : highest;
    const Sum distance = static_cast<Sum>(value) - static_cast<Sum>(pivot);
    sum += distance;
    squares += distance * distance;
  }
  return {static_cast<long double>(lowest),
          static_cast<long double>(highest),
          sum,
          squares,
          zeros,
          nans,
          others - nans,
          is_float_or_double<T> ? lowest_bit_of<T>((under_smallest + 1) >> 1, any) : 0,
          std::numeric_limits<Sum>::epsilon()};
}

/// In doubles, unless they would lose digits of the values or the range of their squares.
template <bool Checked, class T>
Sums sums_of(std::span<const T> values, T pivot, bool is_precise) {
  if constexpr (is_float_or_double<T>) {
    if (is_precise) return sum_up<long double, Checked>(values, pivot);
    const Sums sums = vectorised([=] { return sum_up<double, Checked>(values, pivot); });
    const long double spread = sums.highest - sums.lowest;
    const bool in_range = spread == 0 || (spread > 1e-140 && spread < 1e140);
    if (in_range || std::is_same_v<T, float>) return sums;
  }
  return sum_up<long double, Checked>(values, pivot);
}

/// The first finite value, or else zero.
template <class T>
T pivot_of(std::span<const T> values) {
  const auto is_finite = [values](int i) { return std::isfinite(values[i]); };
  if (!is_finite(0) && count_passing(0, static_cast<int>(values.size()), is_finite) == 0) return 0;
  return *std::ranges::find_if(values, [](T value) { return std::isfinite(value); });
}

template <class T>
void take_extreme(Statistics::Extreme& extreme, long double value, std::span<const T> values,
                  const FlatIndices& flat_indices) {
  if (value != extreme.value) extreme = {value};
  flat_indices.each_before(
      extreme.flat_index, static_cast<int>(values.size()),
      [values, wanted = static_cast<T>(value)](int i) { return values[i] == wanted; },
      [&](int i, int64_t flat_index) {
        extreme = {static_cast<long double>(values[i]), flat_index};
      });
}

/// Returns how many digits, up to about `wanted`, are the same for every number within `error` of
/// `value`. The result is 0 if even the first digit is uncertain.
int certain_digits(long double value, long double error, int wanted) {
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
            magnitude_epsilon_ =
                std::max<long double>(magnitude_epsilon_, 2 * std::numeric_limits<Real>::epsilon());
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
  const T pivot = pivot_of(values);
  Sums sums = expects_finite_ ? sums_of<false>(values, pivot, is_precise_) : Sums{.squares = NAN};
  if (!std::isfinite(sums.squares)) sums = sums_of<true>(values, pivot, is_precise_);
  const int count = static_cast<int>(values.size()) - sums.nans - sums.infinities;
  expects_finite_ = count == std::ssize(values);
  nans += sums.nans;
  infinities += sums.infinities;
  if (count == 0) return;
  zeros += sums.zeros;
  merge(count, pivot, sums.sum, sums.squares);
  squares_error_ += 2 * (count + 2) * sums.epsilon * sums.squares;
  add_to_total(values, pivot, count, sums);
  if (sums.lowest <= min.value) take_extreme(min, sums.lowest, values, flat_indices);
  if (sums.highest >= max.value) take_extreme(max, sums.highest, values, flat_indices);
  sample(values);
}

template <class T>
void Statistics::add_to_total(std::span<const T> values, T pivot, int count, const Sums& sums) {
  if constexpr (is_float_or_double<T>) {
    const auto largest = static_cast<double>(std::max(-sums.lowest, sums.highest));
    if (!ExactSum::fits_a_double(largest, sums.lowest_bit))
      return total_.add_all(values, largest, sums.lowest_bit);
    total_.add(sums.sum);
    total_.add(static_cast<double>(pivot) * count);
  } else if constexpr (std::is_integral_v<T>) {
    T high = 0;
    uint64_t low = 0;
    for (const T value : values) {
      high += value >> 32;
      low += value & 0xffffffff;
    }
    total_.add(high * 0x1p32L);
    total_.add(low);
  } else {
    for (const T value : values) total_.add(std::isfinite(value) ? value : 0);
  }
}

void Statistics::add_zeros(int64_t count) {
  if (count == 0) return;
  zeros += count;
  unsampled_zeros_ += count;
  merge(count, 0, 0, 0);
}

void Statistics::merge(int64_t count, long double pivot, long double sum, long double squares) {
  if (finite == 0) origin_ = pivot;
  const long double shift = (pivot - origin_) + (sum / count) - mean_;
  const long double share = static_cast<long double>(count) / (finite + count);
  mean_ += shift * share;
  squares_ += (squares - (sum * sum / count)) + (shift * shift * share * finite);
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
    if (std::isfinite(values[next_sample_])) sample_.push_back(values[next_sample_]);
    next_sample_ += 1 + static_cast<int64_t>(random() * uint64_t(2 * sample_gap_ - 1) >> 32);
  }
  next_sample_ -= std::ssize(values);
}

long double Statistics::deviation() const { return std::sqrt(std::max(squares_, 0.L) / finite); }

/// Bounds the root mean square of the errors in the magnitudes of complex elements.
long double Statistics::magnitude_error() const {
  return magnitude_epsilon_ * std::hypot(mean(), deviation());
}

std::string Statistics::mean_text(int digits) const {
  // The sum is exact, but magnitudes are not. They are never negative, so nothing cancels.
  if (magnitude_epsilon_ > 0) {
    const long double exact = *parse_real(total_.mean_text(finite, 21));
    digits = std::max(certain_digits(exact, magnitude_epsilon_ * exact, digits), 1);
  }
  return total_.mean_text(finite, digits);
}

std::string Statistics::magnitude_text(long double magnitude, int digits) const {
  return rounded_text(
      magnitude, std::max(certain_digits(magnitude, magnitude_epsilon_ * magnitude, digits), 1));
}

std::string Statistics::deviation_text(int digits) const {
  if (finite == 1 || (min.value == max.value && magnitude_error() == 0)) return "0";
  constexpr long double epsilon = std::numeric_limits<long double>::epsilon();
  const long double value = deviation();
  const long double error = (value > 0 ? squares_error_ / finite / value : 0) +
                            (2 * (merges_ + 1) * epsilon * (value + std::abs(mean_))) +
                            magnitude_error();
  digits = certain_digits(value, error, digits);
  return digits > 0 ? rounded_text(value, digits) : "under " + rounded_text(2 * (value + error), 1);
}

std::vector<int64_t> Statistics::histogram(int bins) const {
  std::vector<int64_t> counts(bins);
  const long double width = max.value > min.value ? (max.value - min.value) / bins : 1;
  const auto bin_of = [&](long double value) -> int64_t& {
    return counts[std::min(static_cast<int>(static_cast<double>((value - min.value) / width)),
                           bins - 1)];
  };
  for (const long double value : sample_) ++bin_of(value);
  if (unsampled_zeros_ > 0) bin_of(0) += unsampled_zeros_ / sample_gap_;
  // A sample may miss the extremes, which are known to be there.
  for (int64_t* end : {&counts.front(), &counts.back()}) *end = std::max<int64_t>(*end, 1);
  return counts;
}

}  // namespace tensorpeek
