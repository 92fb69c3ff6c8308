#include "formatter/array/kernels/chunk_sums.h"

#include <array>
#include <bit>

#include "formatter/array/kernels/numbers.h"
#include "formatter/array/kernels/vectorised.h"

namespace tensorpeek {
namespace {

template <class T>
using BitsOf = std::conditional_t<sizeof(T) == 4, uint32_t, uint64_t>;

/// `smallest` has the bits of the smallest nonzero magnitude, and `any` is the OR of all the bits.
template <class T>
int lowest_bit_of(BitsOf<T> smallest, BitsOf<T> any) {
  constexpr int fraction_bits = std::numeric_limits<T>::digits - 1;
  const int exponent =
      std::max<int>(smallest >> fraction_bits, 1) - (std::numeric_limits<T>::max_exponent - 1);
  return exponent - fraction_bits + std::min(std::countr_zero(any), fraction_bits);
}

/// Returns the first finite value, or zero if there is none.
template <class T>
T pivot_of(std::span<const T> values) {
  const auto is_finite = [values](int i) { return isfinite(values[i]); };
  if (!is_finite(0) && count_passing(0, static_cast<int>(values.size()), is_finite) == 0) return 0;
  return *std::ranges::find_if(values, [](const T& value) { return isfinite(value); });
}

/// Unless `Checked` is set, this assumes finite values. If one is not, `squares` is not either.
template <bool Checked, std::floating_point T>
ChunkSums sum_in_doubles(std::span<const T> values, T pivot) {
  using Bits = BitsOf<T>;
  const T* data = values.data();
  T lowest = pivot;
  T highest = pivot;
  double sum = 0;
  double squares = 0;
  int zeros = 0;
  int nans = 0;
  int non_finite = 0;
  Bits under_smallest = ~Bits{0};
  Bits any = 0;
#pragma omp simd reduction(min : lowest, under_smallest) reduction(max : highest) \
    reduction(| : any) reduction(+ : sum, squares, zeros, nans, non_finite)
  for (size_t i = 0; i < values.size(); ++i) {
    T value = data[i];
    zeros += value == 0 ? 1 : 0;
    if constexpr (Checked) {
      nans += std::isnan(value) ? 1 : 0;
      non_finite += std::isfinite(value) ? 0 : 1;
      value = std::isfinite(value) ? value : pivot;
    }
    // Subtracting 1 wraps a zero around, so that it is never the smallest.
    const Bits under = (std::bit_cast<Bits>(value) << 1) - 1;
    under_smallest = under < under_smallest ? under : under_smallest;
    any |= std::bit_cast<Bits>(value);
    lowest = value < lowest ? value : lowest;
    highest = value > highest ? value : highest;
    const double distance = static_cast<double>(value) - static_cast<double>(pivot);
    sum += distance;
    squares += distance * distance;
  }
  return {.pivot = pivot,
          .sum = sum,
          .squares = squares,
          .epsilon = std::numeric_limits<double>::epsilon(),
          .lowest = lowest,
          .highest = highest,
          .zeros = zeros,
          .nans = nans,
          .infinities = non_finite - nans,
          .lowest_bit = lowest_bit_of<T>((under_smallest + 1) >> 1, any)};
}

/// Finds the extremes and the counts, but not the sums.
template <class T>
ChunkSums count_and_bound(std::span<const T> values, T pivot) {
  T lowest = pivot;
  T highest = pivot;
  int zeros = 0;
  int nans = 0;
  int infinities = 0;
  for (const T& value : values) {
    if (!isfinite(value)) {
      ++(isnan(value) ? nans : infinities);
      continue;
    }
    zeros += value == 0 ? 1 : 0;
    lowest = value < lowest ? value : lowest;
    highest = value > highest ? value : highest;
  }
  return {.pivot = pivot,
          .lowest = lowest,
          .highest = highest,
          .zeros = zeros,
          .nans = nans,
          .infinities = infinities};
}

// Each lane has its own sums, because the compiler cannot vectorise a compensated reduction.
constexpr int lanes = 16;

struct LaneSums {
  std::array<double, lanes> high{}, low{};

  WideFloat total() const {
    DoubleDouble all;
    for (int lane = 0; lane < lanes; ++lane) all = all + two_sum(high[lane], low[lane]);
    return all;
  }
};

/// Sums the double-doubles and their squares. `count` must be a multiple of `lanes`.
std::pair<LaneSums, LaneSums> sum_in_lanes(const double* highs, const double* lows, int count) {
  return vectorised([=] {
    LaneSums sum;
    LaneSums squares;
    for (int first = 0; first < count; first += lanes) {
#pragma omp simd
      for (int lane = 0; lane < lanes; ++lane) {
        const double high = highs[first + lane];
        const double low = lows[first + lane];
        accumulate(sum.high[lane], sum.low[lane], {high, low});
        accumulate(squares.high[lane], squares.low[lane], two_product(high, high));
        squares.low[lane] += 2 * high * low;
      }
    }
    return std::pair(sum, squares);
  });
}

/// Sets the sums in double-double precision. `distance_at(i)` returns a value's distance from the
/// pivot as a multiple of `unit`, which is chosen so that the squares fit in a double.
void sum_precisely(ChunkSums& sums, int count, const WideFloat& unit, const auto& distance_at) {
  std::array<double, chunk_size> highs;  // NOLINT(*-member-init): the loops below fill it.
  std::array<double, chunk_size> lows;   // NOLINT(*-member-init)
  vectorised([&highs, &lows, count, distance_at] {
    const auto local = distance_at;  // The stores cannot alias a copy, so the loop is vectorised.
    for (int i = 0; i < count; ++i) {
      const DoubleDouble distance = local(i);
      highs[i] = distance.high;
      lows[i] = distance.low;
    }
  });
  for (; count % lanes != 0; ++count) highs[count] = lows[count] = 0;
  const auto [sum, squares] = sum_in_lanes(highs.data(), lows.data(), count);
  sums.sum = sum.total() * unit;
  sums.squares = squares.total() * unit * unit;
  sums.epsilon = chunk_size * WideFloat::epsilon;
}

/// Returns a power of two near the largest magnitude. It and its inverse are both normal doubles.
double unit_of(const ChunkSums& sums) {
  const auto largest = static_cast<double>(std::max(-sums.lowest, sums.highest));
  return std::ldexp(1, std::clamp(std::ilogb(largest), -1000, 1000));
}

template <std::floating_point T>
ChunkSums sum_floats(std::span<const T> values, bool precise, bool expects_finite) {
  const T pivot = pivot_of(values);
  ChunkSums sums{.squares = NAN};
  if (expects_finite) sums = vectorised([=] { return sum_in_doubles<false>(values, pivot); });
  if (!isfinite(sums.squares))
    sums = vectorised([=] { return sum_in_doubles<true>(values, pivot); });
  const WideFloat spread = sums.highest - sums.lowest;
  const bool squares_fit = spread > 1e-140 && spread < 1e140;
  if (spread == 0 || (squares_fit && !precise)) return sums;

  const double unit = unit_of(sums);
  sum_precisely(sums, std::ssize(values), unit, [values, pivot, scale = 1 / unit](int i) {
    return two_sum((std::isfinite(values[i]) ? values[i] : pivot) * scale, -pivot * scale);
  });
  return sums;
}

template <std::integral T>
ChunkSums sum_integers(std::span<const T> values) {
  ChunkSums sums = vectorised([=] { return count_and_bound(values, values[0]); });
  sum_precisely(sums, std::ssize(values), 1, [values, pivot = to_double_double(values[0])](int i) {
    return to_double_double(values[i]) - pivot;
  });
  return sums;
}

ChunkSums sum_magnitudes(std::span<const WideFloat> values) {
  ChunkSums sums = count_and_bound(values, pivot_of(values));
  const double unit = unit_of(sums);
  sum_precisely(sums, std::ssize(values), unit, [&, scale = WideFloat(1 / unit)](int i) {
    return isfinite(values[i]) ? to_double_double((values[i] - sums.pivot) * scale)
                               : DoubleDouble{};
  });
  return sums;
}

}  // namespace

template <class T>
ChunkSums sum_chunk(std::span<const T> values, bool precise, bool expects_finite) {
  if constexpr (std::floating_point<T>) {
    return sum_floats(values, precise, expects_finite);
  } else if constexpr (std::integral<T>) {
    return sum_integers(values);
  } else {
    return sum_magnitudes(values);
  }
}

template ChunkSums sum_chunk(std::span<const float>, bool, bool);
template ChunkSums sum_chunk(std::span<const double>, bool, bool);
template ChunkSums sum_chunk(std::span<const int64_t>, bool, bool);
template ChunkSums sum_chunk(std::span<const uint64_t>, bool, bool);
template ChunkSums sum_chunk(std::span<const WideFloat>, bool, bool);

}  // namespace tensorpeek
