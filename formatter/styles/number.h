// These functions write one number as text.
#pragma once

#include <string>

#include "formatter/array/dtype.h"

namespace tensorpeek {

struct Notation {
  enum class Form : uint8_t { whole, fixed, scientific };

  Form form = Form::whole;
  int digits = 0;  // This counts the digits after the point.
  /// An exact notation writes the shortest digits that read back, padded with zeros to `digits`.
  bool exact = false;
  bool single = false;  // The digits need only read back as a float32.
};

/// Appends `1.`, `1.5000` or `1.5000e-07`, or else `nan`, `inf` or `-inf`. If `digits` is 0, only
/// the whole form has a point.
void append_real(std::string& out, double value, const Notation& notation);

/// Appends an integer or a bool.
void append_integer(std::string& out, const Element& element, DType::Kind kind);

/// Appends a number such as `1+2j`, with each part written by `append_part(out, value)`.
void append_complex(std::string& out, const Element& element, const auto& append_part) {
  append_part(out, element.real);
  const size_t sign = out.size();
  append_part(out, element.imag);
  if (out[sign] != '-') out.insert(sign, 1, '+');
  out += 'j';
}

/// Appends an element of any dtype. `append_part` writes real numbers and complex numbers' parts.
void append_element(std::string& out, const Element& element, DType::Kind kind,
                    const auto& append_part) {
  if (kind == DType::Kind::real) {
    append_part(out, element.real);
  } else if (kind == DType::Kind::complex) {
    append_complex(out, element, append_part);
  } else {
    append_integer(out, element, kind);
  }
}

/// Returns how many digits after the point an exact notation needs for this finite value.
int exact_digits(double value, const Notation& notation);

/// Returns the largest magnitude that fixed notation rounds to zero.
double zero_at(int precision);

}  // namespace tensorpeek
