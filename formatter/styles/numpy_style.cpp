// This style matches NumPy's `repr` byte for byte. A float has the shortest digits that read back
// in its own dtype, up to `precision`, and the points of a column line up.

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>

#include "formatter/array/rounding.h"
#include "formatter/base/from_chars.h"
#include "formatter/styles/brackets.h"
#include "formatter/styles/number.h"
#include "formatter/styles/style.h"

namespace tensorpeek {
namespace {

using Form = Notation::Form;
using Kind = DType::Kind;

constexpr std::string_view numpy_opening = "array(";

double with_digits(double value, int digits) {
  const std::string text = fmt::format("{:.{}e}", value, digits);
  from_chars(text, value);
  return value;
}

/// Returns the number with the fewest digits that reads back as this float16.
double shortest_float16(const DType& float16, double value) {
  for (int digits = 0; digits < 4 && value != 0; ++digits) {
    const double nearest = with_digits(value, digits);
    if (rounded_to(float16, nearest) == value) return nearest;
    // Floats are twice as far apart above a power of two, so a farther decimal may still read back.
    const double unit = std::pow(10, std::floor(std::log10(std::abs(value))) - digits);
    const double outer = with_digits(nearest + std::copysign(unit, value), digits);
    if (rounded_to(float16, outer) == value) return outer;
  }
  return with_digits(value, 4);
}

/// Holds the parts of a number's text: `-1.25e+07` has `-1`, `25` and `+07`.
struct Digits {
  std::string whole, fraction, exponent;
};

Digits digits_of(double value, const Notation& notation) {
  std::string text;
  append_real(text, value, notation);
  const size_t e = std::min(text.find('e'), text.size());
  const size_t point = std::min(text.find('.'), e);
  return {text.substr(0, point), point < e ? text.substr(point + 1, e - point - 1) : "",
          text.substr(std::min(e + 1, text.size()))};
}

/// Writes the real parts, or the imaginary ones: each has its own notation and widths.
class NumpyColumn {
 public:
  NumpyColumn(const Sample& sample, bool imaginary, const PrintOptions& options)
      : dtype_(arithmetic_dtype(*sample.dtype)),
        precision_(options.precision),
        imaginary_(imaginary) {
    std::vector<double> finite;
    size_t longest_word = 0;
    for (const Element& element : sample.elements) {
      const double value = imaginary ? element.imag : element.real;
      if (std::isfinite(value)) {
        finite.push_back(value);
      } else {
        longest_word = std::max(longest_word, word(value).size());
      }
    }
    if (!finite.empty() && is_scientific(finite, options.sci_mode)) form_ = Form::scientific;
    for (const double value : finite) {
      const Digits digits = trimmed(value);
      whole_ = std::max(whole_, sign(value).size() + digits.whole.size());
      fraction_ = std::max(fraction_, digits.fraction.size());
      exponent_ = std::max(exponent_, digits.exponent.size());
    }
    if (longest_word > width()) whole_ += longest_word - width();
  }

  void append(std::string& out, double value) const {
    const std::string_view unit = imaginary_ ? "j" : "";
    const auto to = std::back_inserter(out);
    if (!std::isfinite(value)) {
      fmt::format_to(to, "{:>{}}{}", word(value), width(), unit);
      return;
    }
    Digits digits = trimmed(value);
    if (form_ == Form::scientific && digits.fraction.size() < fraction_)
      digits = digits_of(value, {form_, static_cast<int>(fraction_)});
    fmt::format_to(to, "{:>{}}.{}", sign(value) + digits.whole, whole_, digits.fraction);
    if (form_ == Form::scientific)
      fmt::format_to(to, "e{}{:0>{}}", digits.exponent[0], digits.exponent.substr(1),
                     exponent_ - 1);
    out += unit;
    out.append(fraction_ - digits.fraction.size(), ' ');
  }

 private:
  bool is_half() const { return dtype_.name == "float16"; }
  size_t width() const { return whole_ + 1 + fraction_ + (exponent_ > 0 ? exponent_ + 1 : 0); }
  std::string sign(double value) const {
    return imaginary_ && (std::isnan(value) || !std::signbit(value)) ? "+" : "";
  }
  std::string word(double value) const { return sign(value) + digits_of(value, {}).whole; }

  bool is_scientific(const std::vector<double>& values, SciMode mode) const {
    double smallest = std::numeric_limits<double>::infinity();
    double largest = 0;
    for (const double value : values) {
      if (value != 0) smallest = std::min(smallest, std::abs(value));
      largest = std::max(largest, std::abs(value));
    }
    const double wider_limit = dtype_.fits_float32() ? 1e6 : 1e8;
    if (mode == SciMode::on || largest >= (is_half() ? 1e3 : wider_limit)) return true;
    return mode == SciMode::automatic &&
           (smallest < rounded_to(dtype_, 1e-4) || rounded_to(dtype_, largest / smallest) > 1000);
  }

  Digits trimmed(double value) const {
    Digits digits = is_half() ? digits_of(shortest_float16(dtype_, value), {form_, 0, true})
                              : digits_of(value, {form_, 0, true, dtype_.fits_float32()});
    if (precision_ != full_precision && std::ssize(digits.fraction) > precision_)
      digits = digits_of(value, {form_, precision_});
    digits.fraction.erase(digits.fraction.find_last_not_of('0') + 1);
    return digits;
  }

  const DType& dtype_;
  int precision_;
  bool imaginary_;
  Form form_ = Form::fixed;
  size_t whole_ = 0, fraction_ = 0, exponent_ = 0;
};

Cells cells_of(const Sample& sample, const PrintOptions& options) {
  const Kind kind = sample.dtype->kind;
  if (!sample.dtype->is_floating()) {
    return {sample, [&](std::string& text, const Element& element) {
              append_integer(text, element, kind);
            }};
  }
  const NumpyColumn real(sample, false, options);
  const auto imag =
      kind == Kind::complex ? std::optional(NumpyColumn(sample, true, options)) : std::nullopt;
  return {sample, [&](std::string& text, const Element& element) {
            real.append(text, element.real);
            if (imag) imag->append(text, element.imag);
          }};
}

void append_numpy_values(std::string& out, const Sample& sample, const PrintOptions& options) {
  const Cells cells = cells_of(sample, options);
  const int64_t rank = std::ssize(sample.selection.axes);
  const bool as_wide_as_false = sample.dtype->kind == Kind::boolean && rank > 0;
  // Each line leaves room for a `]` for each axis, and for the `)`.
  append_brackets(out, sample.selection, cells,
                  {.indent = numpy_opening.size(),
                   .cell_width = as_wide_as_false ? 5 : cells.width(),
                   .per_line = unlimited,
                   .last_column = options.linewidth - rank - 1,
                   .gap = "..."});
}

std::vector<std::string> numpy_keywords(const Header& header, const Selection& selection) {
  std::vector<std::string> result;
  const bool empty = element_count(header.shape) == 0;
  if (empty ? header.shape.size() != 1 : selection.summarised)
    result.push_back("shape=" + python_tuple(header.shape));
  const std::string_view dtype = header.dtype->name;
  const bool shown_by_values =
      dtype == "float64" || dtype == "complex128" || dtype == "int64" || dtype == "bool";
  if (empty || !shown_by_values) result.push_back(fmt::format("dtype={}", dtype));
  return result;
}

}  // namespace

void append_numpy(std::string& out, const Header& header, const Sample& sample,
                  const PrintOptions& options) {
  out += numpy_opening;
  if (element_count(header.shape) == 0) {
    out += "[]";
  } else {
    append_numpy_values(out, sample, options);
  }
  const std::string rest =
      fmt::format("{})", fmt::join(numpy_keywords(header, sample.selection), ", "));
  if (rest != ")") {
    out += ',';
    const auto columns = static_cast<int64_t>(out.size() - (out.rfind('\n') + 1) + 1 + rest.size());
    out += columns > options.linewidth ? '\n' + std::string(numpy_opening.size(), ' ') : " ";
  }
  out += rest;
}

}  // namespace tensorpeek
