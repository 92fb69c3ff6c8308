#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <utility>

#include "formatter/array/wide_float.h"

namespace tensorpeek {

/// Sums with no rounding at all, so that the result is right even when large terms cancel. The sum
/// is a fixed-point number that is wide enough for any doubles.
class ExactSum {
 public:
  /// `term` must be finite, and no larger than a sum of 2^63 doubles. Only bits under 2^-1280 are
  /// lost, which no double has.
  void add(const WideFloat& term);

  /// Adds the finite values of a chunk, which are multiples of 2^`lowest_bit` and no larger than
  /// `largest`.
  template <class T>
  void add_all(std::span<const T> values, double largest, int lowest_bit);
  /// Returns whether every sum of such values, and of their differences, is exact in a double.
  static bool fits_a_double(double largest, int lowest_bit);

  WideFloat value() const;
  /// Formats the sum divided by `count` as `%g` does, correctly rounded.
  std::string mean_text(int64_t count, int digits) const;

 private:
  static constexpr int limb_bits = 32, fraction_limbs = 40;
  /// The lowest limb comes first. Each has spare bits, so that carries can be put off.
  using Limbs = std::array<int64_t, 76>;

  void add_scaled(double term, int exponent);
  static void carry(Limbs& limbs);
  /// Returns the magnitude of the sum, and whether the sum is negative.
  std::pair<Limbs, bool> magnitude_and_sign() const;

  Limbs limbs_{};
  int terms_since_carry_ = 0;
};

}  // namespace tensorpeek
