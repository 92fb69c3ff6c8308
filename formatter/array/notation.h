// The rules by which the plain style and the one-line form write floating-point numbers.
#pragma once

#include <string>

#include "formatter/array/number.h"
#include "formatter/array/print_options.h"
#include "formatter/array/selection.h"

namespace tensorpeek {

/// The notation that serves a whole sample.
class SharedNotation {
 public:
  SharedNotation(const Sample& sample, const PrintOptions& options);
  void operator()(std::string& out, double value) const;

 private:
  Notation notation_;
  double dust_below_ = 0;
};

/// Writes each number in the notation that suits it alone, with no trailing zero.
class OwnNotation {
 public:
  OwnNotation(const DType& dtype, const PrintOptions& options, bool point_after_whole);
  void operator()(std::string& out, double value) const;

 private:
  PrintOptions options_;
  double zero_;
  bool single_, point_after_whole_;
};

/// The digits after the point that every number of the sample needs in an exact notation.
int exact_digits(const Sample& sample, const Notation& notation);

}  // namespace tensorpeek
