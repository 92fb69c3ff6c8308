// A double-double is the sum of two doubles, which gives about 106 bits of precision on any
// processor. These operations have no branches, so that loops over them can be vectorised. They
// assume that nothing overflows or underflows; WideFloat lifts that limit.
#pragma once

#include <cmath>
#include <compare>
#include <concepts>
#include <cstdint>

namespace tensorpeek {

struct DoubleDouble {
  double high = 0;  // This is the double nearest to the number.
  double low = 0;

  friend auto operator<=>(const DoubleDouble&, const DoubleDouble&) = default;
};

/// Returns `a + b` with no rounding error, by Knuth's TwoSum.
constexpr DoubleDouble two_sum(double a, double b) {
  const double sum = a + b;
  const double from_b = sum - a;
  return {sum, (a - (sum - from_b)) + (b - from_b)};
}

/// Does the same in fewer steps, but `a` must be zero or at least as large as `b`.
constexpr DoubleDouble fast_two_sum(double a, double b) {
  const double sum = a + b;
  return {sum, b - (sum - a)};
}

/// Returns `a * b` with no rounding error.
inline DoubleDouble two_product(double a, double b) {
  const double product = a * b;
  return {product, std::fma(a, b, -product)};
}

/// Converts any integer of up to 64 bits exactly.
template <std::integral T>
constexpr DoubleDouble to_double_double(T integer) {
  if constexpr (sizeof(T) < 8) {
    return {static_cast<double>(integer)};
  } else {
    return fast_two_sum(static_cast<double>(integer >> 32) * 0x1p32,
                        static_cast<double>(integer & 0xffffffff));
  }
}

constexpr DoubleDouble to_double_double(double value) { return {value}; }

/// Multiplies by a power of two, which is exact.
constexpr DoubleDouble scaled(DoubleDouble a, double power) {
  return {a.high * power, a.low * power};
}

constexpr DoubleDouble operator-(DoubleDouble a) { return {-a.high, -a.low}; }

constexpr DoubleDouble operator+(DoubleDouble a, DoubleDouble b) {
  const DoubleDouble highs = two_sum(a.high, b.high);
  const DoubleDouble lows = two_sum(a.low, b.low);
  const DoubleDouble most = fast_two_sum(highs.high, highs.low + lows.high);
  return fast_two_sum(most.high, most.low + lows.low);
}

constexpr DoubleDouble operator-(DoubleDouble a, DoubleDouble b) { return a + -b; }

inline DoubleDouble operator*(DoubleDouble a, DoubleDouble b) {
  const DoubleDouble highs = two_product(a.high, b.high);
  return fast_two_sum(highs.high, highs.low + ((a.high * b.low) + (a.low * b.high)));
}

inline DoubleDouble operator/(DoubleDouble a, DoubleDouble b) {
  const double estimate = a.high / b.high;
  const DoubleDouble product = b * DoubleDouble{estimate};
  return fast_two_sum(estimate, ((a.high - product.high) + (a.low - product.low)) / b.high);
}

/// Refines the root of a positive number by one step of Newton's method.
inline DoubleDouble square_root(DoubleDouble a) {
  const double estimate = std::sqrt(a.high);
  return fast_two_sum(estimate, (std::fma(-estimate, estimate, a.high) + a.low) / (2 * estimate));
}

/// Adds to a compensated sum. That is quicker than `+`, because `low` only collects the rounding
/// errors. After n terms, the relative error can reach n * n * 2^-106.
constexpr void accumulate(double& high, double& low, DoubleDouble term) {
  const DoubleDouble sum = two_sum(high, term.high);
  high = sum.high;
  low += sum.low + term.low;
}

}  // namespace tensorpeek
