#include "formatter/styles/number.h"

#include <array>
#include <bit>
#include <charconv>
#include <cmath>
#include <string_view>
#include <utility>

#include "formatter/array/print_options.h"
#include "formatter/array/wide_float.h"

namespace tensorpeek {
namespace {

using Form = Notation::Form;

// The longest text is a subnormal double in exact fixed notation, or the largest at max_precision.
using Buffer = std::array<char, 330 + max_precision>;

constexpr int largest_power = 60;

/// Returns the double that is nearest to the power.
double power_of_ten(int exponent) {
  static const auto powers = [] {
    std::array<double, (2 * largest_power) + 1> table{};
    WideFloat power = 1;
    for (int i = 0; i <= largest_power; ++i, power = power * 10) {
      table[largest_power + i] = static_cast<double>(power);
      table[largest_power - i] = static_cast<double>(1 / power);
    }
    return table;
  }();
  return powers[largest_power + exponent];
}

std::chars_format format_of(Form form) {
  return form == Form::scientific ? std::chars_format::scientific : std::chars_format::fixed;
}

/// Returns the decimal exponent of a normal number. Just under a power of ten, it may be too high.
int decimal_exponent(double magnitude) {
  const int binary = static_cast<int>(std::bit_cast<uint64_t>(magnitude) >> 52) - 1023;
  const int lower = (binary * 1233) >> 12;  // log10(2) is about 1233 / 4096.
  return lower + (magnitude >= power_of_ten(lower + 1) ? 1 : 0);
}

// Most values can be rounded as scaled integers, several times faster than by to_chars. This
// returns false for a value so close to a tie that the error of the scaling could decide it.
bool append_scaled(std::string& out, double value, bool scientific, int digits) {
  const double magnitude = std::abs(value);
  if (digits > 13 || magnitude > 1e45 || (magnitude < 1e-45 && magnitude != 0)) return false;
  const int exponent = scientific && magnitude != 0 ? decimal_exponent(magnitude) : 0;
  const double scaled = magnitude * power_of_ten(digits - exponent);
  if (scaled >= (scientific ? power_of_ten(digits + 1) - 1 : 0x1p48)) return false;
  auto units = static_cast<uint64_t>(static_cast<int64_t>(scaled));
  const double past_tie = scaled - static_cast<double>(units) - 0.5;
  if (std::abs(past_tie) <= scaled * 0x1p-51) return false;
  units += past_tie > 0 ? 1 : 0;

  std::array<char, 24> text;  // NOLINT(*-member-init): it is filled from the end.
  char* first = text.end();
  const auto prepend_digit = [&](uint64_t& number) {
    *--first = static_cast<char>('0' + (std::exchange(number, number / 10) % 10));
  };
  if (scientific) {
    uint64_t power = std::abs(exponent);
    prepend_digit(power);
    prepend_digit(power);
    *--first = exponent < 0 ? '-' : '+';
    *--first = 'e';
  }
  for (int i = 0; i < digits; ++i) prepend_digit(units);
  if (digits > 0) *--first = '.';
  do prepend_digit(units);
  while (units > 0);
  first[-1] = '-';  // A branch on the sign would be mispredicted half the time.
  first -= std::signbit(value) ? 1 : 0;
  out.append(first, text.end() - first);
  return true;
}

void append_rounded(std::string& out, double value, Form form, int digits) {
  if (append_scaled(out, value, form == Form::scientific, digits)) return;
  Buffer buffer;
  const char* end = std::to_chars(buffer.begin(), buffer.end(), value, format_of(form), digits).ptr;
  out.append(buffer.data(), end - buffer.data());
}

struct Shortest {
  std::string_view mantissa, exponent;

  int digits() const {
    const size_t point = mantissa.find('.');
    return point == std::string_view::npos ? 0 : static_cast<int>(mantissa.size() - point - 1);
  }
};

Shortest shortest(Buffer& buffer, double value, const Notation& notation) {
  const auto format = format_of(notation.form);
  const char* end =
      notation.single
          ? std::to_chars(buffer.begin(), buffer.end(), static_cast<float>(value), format).ptr
          : std::to_chars(buffer.begin(), buffer.end(), value, format).ptr;
  const std::string_view text(buffer.data(), end);
  const size_t exponent = std::min(text.find('e'), text.size());
  return {text.substr(0, exponent), text.substr(exponent)};
}

void append_exact(std::string& out, double value, const Notation& notation) {
  Buffer buffer;
  const Shortest text = shortest(buffer, value, notation);
  out += text.mantissa;
  if (text.digits() < notation.digits) {
    if (text.digits() == 0) out += '.';
    out.append(notation.digits - text.digits(), '0');
  }
  out += text.exponent;
}

}  // namespace

void append_real(std::string& out, double value, const Notation& notation) {
  if (std::isnan(value)) {
    out += "nan";
  } else if (std::isinf(value)) {
    out += value < 0 ? "-inf" : "inf";
  } else if (notation.form == Form::whole) {
    append_rounded(out, value, Form::fixed, 0);
    out += '.';
  } else if (notation.exact) {
    append_exact(out, value, notation);
  } else {
    append_rounded(out, value, notation.form, notation.digits);
  }
}

void append_integer(std::string& out, const Element& element, DType::Kind kind) {
  if (kind == DType::Kind::boolean) {
    out += element.natural != 0 ? "True" : "False";
    return;
  }
  const auto text = kind == DType::Kind::signed_integer ? fmt::format_int(element.integer)
                                                        : fmt::format_int(element.natural);
  out.append(text.data(), text.size());
}

int exact_digits(double value, const Notation& notation) {
  Buffer buffer;
  return shortest(buffer, value, notation).digits();
}

double zero_at(int precision) {
  return precision == full_precision ? 0 : 0.5 * std::pow(10.0, -precision);
}

}  // namespace tensorpeek
