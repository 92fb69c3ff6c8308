// From the lowest bit up:
// float80   { 63 bits of fraction; the integer bit; 15 of exponent; the sign; 48 of padding }
// float128  { 112 bits of fraction; 15 of exponent; the sign }

#include "plugin/tensor/sources/wide_formats.h"

#include <array>
#include <cmath>
#include <cstring>
#include <limits>

namespace tensorpeek {

namespace {

constexpr uint64_t integer_bit = uint64_t{1} << 63;

std::array<uint64_t, 2> words_at(const std::byte* bytes) {
  std::array<uint64_t, 2> words{};
  std::memcpy(words.data(), bytes, sizeof words);
  return words;
}

}  // namespace

// Padding is often zeros. A float128 that has zeros there, and is not 0, is under 1e-4931.
bool is_surely_float80(const std::byte* bytes) {
  const auto [low, high] = words_at(bytes);
  return high >> 48 == 0 && low >= integer_bit && (high & 0x7fff) != 0;
}

Result<double> nearest_double(const std::byte* bytes, WideFormat format) {
  const auto [low, high] = words_at(bytes);
  if (format == WideFormat::either && high >> 48 != 0) {
    return fail(
        "LLDB calls both float80 and float128 long double, and these bytes could be either: read "
        "the array, or a pointer to it, with --dtype float80 or float128");
  }

  const bool is_float128 = format == WideFormat::float128;
  const auto top = static_cast<uint16_t>(is_float128 ? high >> 48 : high);
  const int exponent = top & 0x7fff;
  const double sign = top >> 15 != 0 ? -1 : 1;
  uint64_t significand = low;
  if (is_float128) {
    // The lowest bit stands for all that are dropped, so that the number is rounded only once.
    significand = (exponent != 0 ? integer_bit : 0) | (high << 16 >> 1) | (low >> 49) |
                  (low << 15 != 0 ? 1U : 0U);
  }

  // The processor takes a number that lacks its integer bit for a NaN.
  if (exponent == 0x7fff || (exponent != 0 && significand < integer_bit)) {
    return significand == integer_bit ? sign * std::numeric_limits<double>::infinity()
                                      : std::numeric_limits<double>::quiet_NaN();
  }
  const int scale = exponent - 16383 - 63;
  const auto rounded = static_cast<double>(significand);
  const double magnitude = std::ldexp(rounded, scale);
  if (std::ldexp(magnitude, -scale) == rounded) return sign * magnitude;
  return fail("it has an element of about 1e{:+.0f}, which is beyond the range of float64",
              std::log10(rounded) + (scale * std::log10(2.0)));
}

}  // namespace tensorpeek
