#include "formatter/styles/notation.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace tensorpeek {
namespace {

using Form = Notation::Form;

// The float32 nearest to 1e-4 is a little under the double, and should be in fixed notation too.
constexpr double smallest_fixed = 1e-4F;
constexpr double largest_fixed = 1e8;
constexpr double noise_ratio = 1e-6;

/// Visits the magnitude of each real and imaginary part that is finite and not zero.
void for_each_magnitude(const Sample& sample, const auto& visit) {
  for (const Element& element : sample.elements) {
    for (const double part : {element.real, element.imag}) {
      if (part != 0 && std::isfinite(part)) visit(std::abs(part));
    }
  }
}

bool is_scientific(SciMode mode, double smallest, double largest, double zero) {
  if (mode != SciMode::automatic) return mode == SciMode::on;
  return largest > largest_fixed || smallest < smallest_fixed || smallest <= zero;
}

Notation at_precision(Form form, int precision, bool single) {
  return {form, std::max(precision, 0), precision == full_precision, single};
}

void drop_trailing_zeros(std::string& out, size_t start) {
  if (out.find('.', start) == std::string::npos) return;
  const size_t end = std::min(out.find('e', start), out.size());
  size_t last = out.find_last_not_of('0', end - 1);
  if (out[last] == '.') --last;
  out.erase(last + 1, end - last - 1);
}

}  // namespace

int exact_digits(const Sample& sample, const Notation& notation) {
  int digits = 0;
  for_each_magnitude(
      sample, [&](double value) { digits = std::max(digits, exact_digits(value, notation)); });
  return digits;
}

SharedNotation::SharedNotation(const Sample& sample, const PrintOptions& options) {
  if (!sample.dtype->is_floating()) return;
  double largest = 0;
  for_each_magnitude(sample, [&](double value) { largest = std::max(largest, value); });
  const double zero = zero_at(options.precision);
  if (options.sci_mode == SciMode::automatic) noise_below_ = std::min(zero, largest * noise_ratio);

  double smallest = std::numeric_limits<double>::infinity();
  bool whole = true;
  for_each_magnitude(sample, [&](double value) {
    if (value < noise_below_) return;
    smallest = std::min(smallest, value);
    whole = whole && value == std::floor(value);
  });

  Form form = whole ? Form::whole : Form::fixed;
  if (is_scientific(options.sci_mode, smallest, largest, zero)) {
    form = Form::scientific;
    noise_below_ = 0;
  }
  notation_ = at_precision(form, options.precision, sample.dtype->fits_float32());
  if (notation_.exact) notation_.digits = exact_digits(sample, notation_);
}

void SharedNotation::operator()(std::string& out, double value) const {
  const bool noise = value != 0 && std::abs(value) < noise_below_;
  append_real(out, value, noise ? Notation{Form::scientific} : notation_);
}

OwnNotation::OwnNotation(const DType& dtype, const PrintOptions& options, bool point_after_whole)
    : options_(options),
      zero_(zero_at(options.precision)),
      single_(dtype.fits_float32()),
      point_after_whole_(point_after_whole) {}

void OwnNotation::operator()(std::string& out, double value) const {
  const double magnitude = std::abs(value);
  const bool scientific =
      value != 0 && is_scientific(options_.sci_mode, magnitude, magnitude, zero_);
  const size_t start = out.size();
  append_real(
      out, value,
      at_precision(scientific ? Form::scientific : Form::fixed, options_.precision, single_));
  drop_trailing_zeros(out, start);
  if (point_after_whole_ && out.find_first_not_of("-0123456789", start) == std::string::npos)
    out += '.';
}

}  // namespace tensorpeek
