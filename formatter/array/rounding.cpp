#include "formatter/array/rounding.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace tensorpeek {
namespace {

double rounded_to_bits(double value, int mantissa_bits, int largest_exponent) {
  if (value == 0 || !std::isfinite(value)) return value;
  const int unit = std::max(std::ilogb(value), 1 - largest_exponent) - mantissa_bits;
  const double rounded = std::ldexp(std::nearbyint(std::ldexp(value, -unit)), unit);
  return std::abs(rounded) < std::ldexp(2, largest_exponent)
             ? rounded
             : std::copysign(std::numeric_limits<double>::infinity(), value);
}

}  // namespace

double rounded_to(const DType& dtype, double value) {
  if (dtype.name == "float16" || dtype.name == "complex32") return rounded_to_bits(value, 10, 15);
  if (dtype.name == "bfloat16" || dtype.name == "bcomplex32") return rounded_to_bits(value, 7, 127);
  return dtype.fits_float32() ? rounded_to_bits(value, 23, 127) : value;
}

Element sum(const DType& dtype, const Element& a, const Element& b) {
  if (dtype.is_floating())
    return {.real = rounded_to(dtype, a.real + b.real), .imag = rounded_to(dtype, a.imag + b.imag)};
  if (dtype.kind == DType::Kind::boolean) return {.natural = a.natural | b.natural};
  const int spare_bits = 64 - (8 * dtype.block_bytes);
  const uint64_t high = (a.natural + b.natural) << spare_bits;
  if (dtype.kind == DType::Kind::unsigned_integer) return {.natural = high >> spare_bits};
  return {.integer = static_cast<int64_t>(high) >> spare_bits};
}

}  // namespace tensorpeek
