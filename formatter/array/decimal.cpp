#include "formatter/array/decimal.h"

#include <fmt/format.h>

#include "formatter/array/kernels/exact_sum.h"
#include "formatter/base/from_chars.h"
#include "formatter/base/text.h"

namespace tensorpeek {
namespace {

constexpr int largest_exponent = 5000;

WideFloat power_of_ten(int64_t exponent) {
  WideFloat power = 1;
  for (WideFloat square = 10; exponent > 0; exponent /= 2, square = square * square) {
    if (exponent % 2 == 1) power = power * square;
  }
  return power;
}

/// The text must be a valid number with no sign, such as `12.5e-3`.
std::optional<WideFloat> parse_magnitude(std::string_view text) {
  const size_t e = std::min(text.find_first_of("eE"), text.size());
  const auto written_exponent = e < text.size() ? parse_integer(text.substr(e + 1)) : 0;
  if (!written_exponent || std::abs(*written_exponent) > largest_exponent) return std::nullopt;

  std::string digits(text.substr(0, e));
  const auto whole_digits = static_cast<int64_t>(std::min(digits.find('.'), e));
  std::erase(digits, '.');
  // Without its trailing zeros, an integer needs no division, which could round it.
  digits.erase(digits.find_last_not_of('0') + 1);
  WideFloat number;
  for (const char digit : digits) number = (number * 10) + (digit - '0');
  const int64_t exponent = *written_exponent + whole_digits - std::ssize(digits);
  return exponent < 0 ? number / power_of_ten(-exponent) : number * power_of_ten(exponent);
}

}  // namespace

std::optional<WideFloat> parse_wide_float(std::string_view text) {
  if (const auto integer = parse_integer(text)) return *integer;
  if (text.starts_with('+')) text.remove_prefix(1);
  double nearest = 0;
  const auto [end, error] = from_chars(text, nearest);
  if (error == std::errc::invalid_argument || end != text.end()) return std::nullopt;
  if (!std::isfinite(nearest)) return nearest;
  const bool is_negative = text.starts_with('-');
  const auto magnitude = parse_magnitude(text.substr(is_negative ? 1 : 0));
  return magnitude && is_negative ? -*magnitude : magnitude;
}

std::string rounded_text(const WideFloat& value, int digits) {
  if (isnan(value)) return "nan";
  if (const auto nearest = static_cast<double>(value); nearest == value)
    return fmt::format("{:.{}g}", nearest, digits);
  ExactSum exact;
  exact.add(value);
  return exact.mean_text(1, digits);
}

}  // namespace tensorpeek
