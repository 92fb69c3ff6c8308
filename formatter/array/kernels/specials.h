// This kernel tells which special values a tensor in the running process has. It compares bits, so
// it raises no floating-point exception in a program that traps them.
#pragma once

#include "formatter/array/dtype.h"
#include "formatter/array/layout.h"

namespace tensorpeek {

struct SpecialValues {
  bool nan = false, plus_infinity = false, minus_infinity = false;
  /// The dtype's most negative finite number, which attention masks use in place of -inf.
  bool lowest = false;

  bool infinity() const { return plus_infinity || minus_infinity; }
  void add(const SpecialValues& other);
  void add(double value);
};

/// The first element is `layout.offset` elements after `data`. The dtype must have a decoder.
SpecialValues special_values_in(const std::byte* data, const DType& dtype, const Layout& layout);

}  // namespace tensorpeek
