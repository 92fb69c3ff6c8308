#include "formatter/array/kernels/exact_sum.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <ranges>

#include "formatter/array/kernels/numbers.h"
#include "formatter/array/kernels/vectorised.h"

namespace tensorpeek {
namespace {

__extension__ using Uint128 = unsigned __int128;

constexpr int chunk_bits = std::bit_width(unsigned{chunk_size - 1});
constexpr int fraction_bits_of_double = 52;

/// Returns a power of two, as its exponent, that no sum of a chunk's values can reach.
int top_bit(double largest) { return std::ilogb(largest) + 1 + chunk_bits; }

struct Split {
  double high_sum, low_sum;
};

/// Adding a large number and taking it away again rounds a value to that number's last bit. What is
/// rounded off is exact, and goes to `lows`. The rounded values have so few bits that their sum is
/// exact too.
template <class T>
Split split_at(double large, std::span<const T> values, double* lows) {
  return vectorised([=] {
    const T* data = values.data();
    double high_sum = 0;
    double low_sum = 0;
#pragma omp simd reduction(+ : high_sum, low_sum)
    for (size_t i = 0; i < values.size(); ++i) {
      const double value = std::isfinite(data[i]) ? data[i] : 0;
      const double high = (large + value) - large;
      lows[i] = value - high;
      high_sum += high;
      low_sum += value - high;
    }
    return Split{high_sum, low_sum};
  });
}

/// Divides a number in place, and returns the remainder.
uint64_t divide(std::span<int64_t> limbs, uint64_t divisor) {
  Uint128 rest = 0;
  for (int64_t& limb : std::views::reverse(limbs)) {
    rest = (rest << 32) + static_cast<uint64_t>(limb);
    limb = static_cast<int64_t>(rest / divisor);
    rest %= divisor;
  }
  return static_cast<uint64_t>(rest);
}

/// Multiplies a fraction by ten in place, and returns the whole part.
int next_digit(std::span<int64_t> limbs) {
  int64_t carried = 0;
  for (int64_t& limb : limbs) {
    carried += limb * 10;
    limb = carried & 0xffffffff;
    carried >>= 32;
  }
  return static_cast<int>(carried);
}

bool is_zero(std::span<const int64_t> limbs) {
  return std::ranges::all_of(limbs, [](int64_t limb) { return limb == 0; });
}

/// Rounds to `count` digits, with a tie going to the even one. Returns true if that carried
/// into a new leading digit.
bool round_digits(std::string& digits, size_t count, bool has_more) {
  has_more = has_more || digits.find_first_not_of('0', count + 1) != std::string::npos;
  const bool is_odd = (digits[count - 1] - '0') % 2 == 1;
  const bool goes_up = digits[count] > '5' || (digits[count] == '5' && (has_more || is_odd));
  digits.resize(count);
  if (!goes_up) return false;
  const size_t last = digits.find_last_not_of('9');
  digits = last == std::string::npos ? "1"
                                     : digits.substr(0, last) + static_cast<char>(digits[last] + 1);
  return last == std::string::npos;
}

/// Lays the digits out as `%g` does. The first stands for 10 to the power `exponent`.
std::string general_notation(std::string digits, int exponent, int precision) {
  digits.erase(digits.find_last_not_of('0') + 1);
  const bool is_scientific = exponent < -4 || exponent >= precision;
  const int before_point = is_scientific ? 1 : exponent + 1;
  if (before_point <= 0) return fmt::format("0.{:0>{}}", digits, std::ssize(digits) - before_point);
  digits.resize(std::max<size_t>(digits.size(), before_point), '0');
  if (std::ssize(digits) > before_point) digits.insert(digits.begin() + before_point, '.');
  return is_scientific ? fmt::format("{}e{:+03}", digits, exponent) : digits;
}

}  // namespace

void ExactSum::add(const WideFloat& term) {
  for (const double part : {term.significand().high, term.significand().low}) {
    if (std::isnormal(part)) add_scaled(part, term.exponent());
  }
}

/// Adds `term * 2^exponent`, where `term` is a normal double.
void ExactSum::add_scaled(double term, int exponent) {
  constexpr uint64_t leading_bit = uint64_t{1} << fraction_bits_of_double;
  const auto stored = std::bit_cast<uint64_t>(std::abs(term));
  const uint64_t mantissa = leading_bit | (stored & (leading_bit - 1));
  exponent += static_cast<int>(stored >> fraction_bits_of_double) - 1023 - fraction_bits_of_double;
  const int shift = exponent + (fraction_limbs * limb_bits);
  Uint128 bits =
      shift >= 0 ? Uint128{mantissa} << (shift % limb_bits) : mantissa >> std::min(-shift, 63);
  for (size_t limb = std::max(shift, 0) / limb_bits; bits != 0; ++limb, bits >>= limb_bits)
    limbs_[limb] += (term < 0 ? -1 : 1) * static_cast<int64_t>(bits & 0xffffffff);
  if (++terms_since_carry_ % (1 << 20) != 0) return;
  carry(limbs_);
  terms_since_carry_ = 0;
}

bool ExactSum::fits_a_double(double largest, int lowest_bit) {
  return largest == 0 ||
         (top_bit(largest) < 1000 && top_bit(largest) - lowest_bit <= fraction_bits_of_double);
}

template <class T>
void ExactSum::add_all(std::span<const T> values, double largest, int lowest_bit) {
  int top = top_bit(largest);
  if (top >= 1000) {  // The number to split at could overflow.
    for (const T value : values) add(std::isfinite(value) ? value : 0);
    return;
  }
  std::array<double, chunk_size> lows;  // NOLINT(*-member-init): the first split fills it.
  Split split = split_at(std::ldexp(1.5, top + 1), values, lows.data());
  while ((top -= fraction_bits_of_double - chunk_bits) - lowest_bit > fraction_bits_of_double) {
    add(split.high_sum);
    split = split_at(std::ldexp(1.5, top + 1), std::span<const double>(lows).first(values.size()),
                     lows.data());
  }
  add(split.high_sum);
  add(split.low_sum);
}

template void ExactSum::add_all(std::span<const float>, double, int);
template void ExactSum::add_all(std::span<const double>, double, int);

/// Propagates the carries, which leaves the sign in the last limb.
void ExactSum::carry(Limbs& limbs) {
  for (size_t i = 0; i + 1 < limbs.size(); ++i) {
    limbs[i + 1] += limbs[i] >> limb_bits;
    limbs[i] &= 0xffffffff;
  }
}

std::pair<ExactSum::Limbs, bool> ExactSum::magnitude_and_sign() const {
  Limbs limbs = limbs_;
  carry(limbs);
  const bool is_negative = limbs.back() < 0;
  if (is_negative) {
    for (int64_t& limb : limbs) limb = -limb;
    carry(limbs);
  }
  return {limbs, is_negative};
}

WideFloat ExactSum::value() const {
  const auto [limbs, is_negative] = magnitude_and_sign();
  WideFloat sum;
  for (int i = 0; i < std::ssize(limbs); ++i) {
    if (limbs[i] != 0) sum += limbs[i] * WideFloat::power_of_two((i - fraction_limbs) * limb_bits);
  }
  return is_negative ? -sum : sum;
}

std::string ExactSum::mean_text(int64_t count, int digits) const {
  auto [limbs, is_negative] = magnitude_and_sign();
  if (is_zero(limbs)) return "0";

  // The whole part is divided here, and its remainder goes on into the decimals of the fraction.
  const std::span fraction = std::span(limbs).first(fraction_limbs);
  const std::span whole = std::span(limbs).subspan(fraction_limbs);
  Uint128 rest = divide(whole, count);
  std::string text;
  while (!is_zero(whole)) text.insert(text.begin(), static_cast<char>('0' + divide(whole, 10)));
  int exponent = static_cast<int>(text.size()) - 1;
  while (std::ssize(text) <= digits) {
    rest = (rest * 10) + next_digit(fraction);
    const auto digit = static_cast<char>('0' + (rest / count));
    rest %= count;
    if (text.empty() && digit == '0') {
      --exponent;
    } else {
      text += digit;
    }
  }
  if (round_digits(text, digits, rest != 0 || !is_zero(fraction))) ++exponent;
  return fmt::format("{}{}", is_negative ? "-" : "", general_notation(text, exponent, digits));
}

}  // namespace tensorpeek
