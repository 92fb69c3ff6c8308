#include "formatter/array/rounding.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "formatter/array/minifloat.h"

namespace tensorpeek {
namespace {

constexpr FloatFormat float32_format{.mantissa_bits = 23,
                                     .lowest_exponent = -126,
                                     .lowest = std::numeric_limits<float>::lowest(),
                                     .highest = std::numeric_limits<float>::max(),
                                     .specials = Specials::ieee};

double rounded_to(const FloatFormat& format, double value) {
  if (std::isfinite(value) && value != 0) {
    const int unit = std::max(std::ilogb(value), format.lowest_exponent) - format.mantissa_bits;
    value = std::ldexp(std::nearbyint(std::ldexp(value, -unit)), unit);
  }
  if (value < format.lowest || value > format.highest) {
    return format.specials == Specials::ieee ? value * std::numeric_limits<double>::infinity()
                                             : std::numeric_limits<double>::quiet_NaN();
  }
  const bool has_negative_zero =
      format.lowest < 0 && format.specials != Specials::negative_zero_is_nan;
  return value == 0 && !has_negative_zero ? 0 : value;
}

}  // namespace

double rounded_to(const DType& dtype, double value) {
  if (dtype.minifloat != nullptr) return rounded_to(*dtype.minifloat, value);
  return dtype.fits_float32() ? rounded_to(float32_format, value) : value;
}

const DType& arithmetic_dtype(const DType& stored) {
  static const DType& float32 = dtype("float32");
  return stored.minifloat != nullptr && stored.block_bytes == 1 ? float32 : stored;
}

Element sum(const DType& dtype, const Element& a, const Element& b) {
  if (dtype.is_floating()) {
    const DType& result = arithmetic_dtype(dtype);
    return {.real = rounded_to(result, a.real + b.real),
            .imag = rounded_to(result, a.imag + b.imag)};
  }
  if (dtype.kind == DType::Kind::boolean) return {.natural = a.natural | b.natural};
  const int spare_bits = 64 - (8 * dtype.block_bytes);
  const uint64_t high = (a.natural + b.natural) << spare_bits;
  if (dtype.kind == DType::Kind::unsigned_integer) return {.natural = high >> spare_bits};
  return {.integer = static_cast<int64_t>(high) >> spare_bits};
}

}  // namespace tensorpeek
