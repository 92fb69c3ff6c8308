#include "formatter/styles/scalar_text.h"

#include "formatter/styles/notation.h"

namespace tensorpeek {

std::string scalar_text(const Scalar& scalar, const DType& dtype) {
  Element element{.real = static_cast<double>(scalar.real),
                  .imag = static_cast<double>(scalar.imag)};
  if (dtype.kind == DType::Kind::signed_integer) {
    element.integer = static_cast<int64_t>(scalar.real);
  } else if (!dtype.is_floating()) {
    element.natural = static_cast<uint64_t>(scalar.real);
  }
  return element_text(element, dtype);
}

std::string element_text(const Element& element, const DType& dtype) {
  std::string text;
  append_element(text, element, dtype.kind,
                 OwnNotation(dtype, {.precision = full_precision}, false));
  return text;
}

}  // namespace tensorpeek
