// One number as text.
#pragma once

#include <string>

#include "formatter/array/dtype.h"

namespace tensorpeek {

struct Notation {
  enum class Form : uint8_t { whole, fixed, scientific };

  Form form = Form::whole;
  int digits = 0;  // after the point
  /// Writes the shortest digits that read back, padded with zeros to `digits`, and does not round.
  bool exact = false;
  bool single = false;  // digits need only read back as a float32
};

/// `1.`, `1.5000` or `1.5000e-07`; `nan`, `inf` or `-inf`. With no digits, only `whole` has a
/// point.
void append_real(std::string& out, double value, const Notation& notation);

/// An integer or a bool.
void append_integer(std::string& out, const Element& element, DType::Kind kind);

/// `1+2j`, with each part written by `append_part(out, value)`.
void append_complex(std::string& out, const Element& element, const auto& append_part) {
  append_part(out, element.real);
  const size_t sign = out.size();
  append_part(out, element.imag);
  if (out[sign] != '-') out.insert(sign, 1, '+');
  out += 'j';
}

/// An element of any dtype, with real numbers and the parts of complex ones by `append_part`.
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

/// How many digits after the point an exact notation needs for this finite value.
int exact_digits(double value, const Notation& notation);

/// The largest magnitude that fixed notation rounds to zero.
double zero_at(int precision);

}  // namespace tensorpeek
