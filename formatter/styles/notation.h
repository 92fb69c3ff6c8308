// The plain style and the one-line form write floating-point numbers by these rules.
#pragma once

#include <string>

#include "formatter/array/print_options.h"
#include "formatter/array/selection.h"
#include "formatter/styles/number.h"

namespace tensorpeek {

/// Writes all the numbers of a sample in one notation, so that they line up.
class SharedNotation {
 public:
  SharedNotation(const Sample& sample, const PrintOptions& options);
  void operator()(std::string& out, double value) const;

 private:
  Notation notation_;
  /// Smaller magnitudes are rounding noise, which must not make the whole sample scientific.
  double noise_below_ = 0;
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

/// Returns the most digits after the point that an exact notation needs for the sample.
int exact_digits(const Sample& sample, const Notation& notation);

}  // namespace tensorpeek
