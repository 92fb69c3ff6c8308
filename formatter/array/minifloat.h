// These types decode the floating-point formats that are narrower than float32.
#pragma once

#include <bit>
#include <cstdint>
#include <limits>

namespace tensorpeek {

/// Says which bit patterns of a format are not ordinary numbers.
enum class Specials : uint8_t {
  ieee,                  // The top exponent holds infinity and NaN.
  all_ones_is_nan,       // The "fn" formats have no infinity.
  negative_zero_is_nan,  // The "fnuz" formats have no infinity, and only one zero.
  none,                  // Every pattern is a number.
};

/// Describes the values of a binary floating-point format, for rounding to them.
struct FloatFormat {
  int mantissa_bits;
  int lowest_exponent;     // Numbers under 2 to this power are subnormal.
  double lowest, highest;  // These are the ends of the finite range.
  Specials specials;
};

/// The bits hold a sign (if there is room for one), then the exponent, then the mantissa.
template <class Bits, int ExponentBits, int MantissaBits, int Bias, Specials Rule>
struct Minifloat {
  Bits bits;

  static constexpr FloatFormat format() {
    constexpr bool is_signed = ExponentBits + MantissaBits < 8 * sizeof(Bits);
    constexpr unsigned top_patterns = Rule == Specials::ieee              ? 1U << MantissaBits
                                      : Rule == Specials::all_ones_is_nan ? 1
                                                                          : 0;
    const auto highest = static_cast<double>(Minifloat{magnitude_mask - top_patterns});
    const double lowest = is_signed ? -highest : static_cast<double>(Minifloat{0});
    return {MantissaBits, (MantissaBits > 0 ? 1 : 0) - Bias, lowest, highest, Rule};
  }

  constexpr explicit operator double() const {
    constexpr unsigned top_exponent = (1U << ExponentBits) - 1;
    constexpr double nan = std::numeric_limits<double>::quiet_NaN();
    const unsigned magnitude = bits & magnitude_mask;
    const unsigned exponent = magnitude >> MantissaBits;
    const unsigned mantissa = magnitude & ((1U << MantissaBits) - 1);
    const double sign = bits > magnitude_mask ? -1 : 1;

    if (Rule == Specials::ieee && exponent == top_exponent) {
      return mantissa == 0 ? sign * std::numeric_limits<double>::infinity() : nan;
    }
    if (Rule == Specials::all_ones_is_nan && magnitude == magnitude_mask) return nan;
    if (Rule == Specials::negative_zero_is_nan && magnitude == 0 && sign < 0) return nan;
    // A format with no mantissa has no subnormals, and so no zero.
    if (exponent == 0 && MantissaBits > 0)
      return sign * mantissa * power_of_two(1 - Bias - MantissaBits);
    return sign * (mantissa + (1U << MantissaBits)) *
           power_of_two(static_cast<int>(exponent) - Bias - MantissaBits);
  }

 private:
  static constexpr unsigned magnitude_mask = (1U << (ExponentBits + MantissaBits)) - 1;

  static constexpr double power_of_two(int exponent) {
    return std::bit_cast<double>(static_cast<uint64_t>(exponent + 1023) << 52);
  }
};

using Float16 = Minifloat<uint16_t, 5, 10, 15, Specials::ieee>;
using BFloat16 = Minifloat<uint16_t, 8, 7, 127, Specials::ieee>;
using Float8E5M2 = Minifloat<uint8_t, 5, 2, 15, Specials::ieee>;
using Float8E4M3FN = Minifloat<uint8_t, 4, 3, 7, Specials::all_ones_is_nan>;
using Float8E5M2FNUZ = Minifloat<uint8_t, 5, 2, 16, Specials::negative_zero_is_nan>;
using Float8E4M3FNUZ = Minifloat<uint8_t, 4, 3, 8, Specials::negative_zero_is_nan>;
using Float8E8M0FNU = Minifloat<uint8_t, 8, 0, 127, Specials::all_ones_is_nan>;
using Float8E5M3FNU = Minifloat<uint8_t, 5, 3, 15, Specials::all_ones_is_nan>;
using Float4E2M1FN = Minifloat<uint8_t, 2, 1, 1, Specials::none>;

}  // namespace tensorpeek
