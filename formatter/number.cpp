#include "formatter/number.h"

#include <array>
#include <charconv>
#include <cmath>
#include <string_view>

#include "formatter/print_options.h"

namespace tensorpeek {
namespace {

using Form = Notation::Form;

// The longest text is a subnormal double in exact fixed notation, or the largest at max_precision.
using Buffer = std::array<char, 330 + max_precision>;

constexpr auto powers_of_ten = [] {
  std::array<double, 16> powers{1};
  for (size_t i = 1; i < powers.size(); ++i) powers[i] = powers[i - 1] * 10;
  return powers;
}();

std::chars_format format_of(Form form) {
  return form == Form::scientific ? std::chars_format::scientific : std::chars_format::fixed;
}

// Most values can be rounded as scaled integers, several times faster than by to_chars. This
// declines those so close to a tie that the error of the scaling could decide it.
bool append_scaled(std::string& out, double value, int digits) {
  if (static_cast<size_t>(digits) >= powers_of_ten.size()) return false;
  const double scaled = std::abs(value) * powers_of_ten[digits];
  if (scaled >= 0x1p50) return false;
  auto units = static_cast<int64_t>(scaled);
  const double past_tie = scaled - static_cast<double>(units) - 0.5;
  if (std::abs(past_tie) <= scaled * 0x1p-52) return false;
  units += past_tie > 0 ? 1 : 0;

  std::array<char, 24> text;  // NOLINT(*-member-init): filled from the end
  char* first = text.end();
  for (int place = 0; units > 0 || place <= digits; ++place, units /= 10) {
    if (place == digits && digits > 0) *--first = '.';
    *--first = static_cast<char>('0' + (units % 10));
  }
  if (std::signbit(value)) *--first = '-';
  out.append(first, text.end() - first);
  return true;
}

void append_rounded(std::string& out, double value, Form form, int digits) {
  if (form != Form::scientific && append_scaled(out, value, digits)) return;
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
