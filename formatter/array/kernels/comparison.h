// This kernel compares two tensors as torch.testing.assert_close does.
#pragma once

#include "formatter/array/kernels/flat_indices.h"
#include "formatter/array/kernels/mismatch_pattern.h"
#include "formatter/array/kernels/numbers.h"

namespace tensorpeek {

/// Elements are close if they are equal, or `|actual - expected| <= atol + rtol * |expected|`.
struct Tolerance {
  double rtol = 0, atol = 0;
  bool equal_nan = false;

  template <class T>
  T allowed(const T& expected_magnitude) const {
    return atol + (rtol * expected_magnitude);
  }

  /// Returns the looser of PyTorch's defaults for the two dtypes.
  static Tolerance between(const DType& actual, const DType& expected);
};

class Comparison {
 public:
  struct Mismatch {
    int64_t flat_index = unlimited;
    Scalar actual, expected;
    WideFloat distance = -1;  // It is infinite if either element is NaN.

    bool are_both_nan() const { return isnan(actual.magnitude()) && isnan(expected.magnitude()); }
  };

  int64_t mismatches = 0;
  Mismatch first, worst;
  WideFloat largest_tolerated = 0;

  /// Sums over the pairs in which both elements are finite.
  struct Sums {
    WideFloat squared_distance, actual_squared, expected_squared, product;
  } sums;
  MismatchPattern pattern;

  Comparison(const Tolerance& tolerance, const Shape& shape)
      : pattern(shape), tolerance_(tolerance) {}

  /// The largest distance between two elements. It is infinite where a NaN is a mismatch.
  WideFloat largest_distance() const { return std::max(largest_tolerated, worst.distance); }
  /// The squared distance over the squared norm of what is expected.
  WideFloat nmse() const {
    return sums.squared_distance == 0 ? 0 : sums.squared_distance / sums.expected_squared;
  }
  /// It is NaN if either tensor is all zeros.
  WideFloat cosine() const {
    return sums.product / sqrt(sums.actual_squared * sums.expected_squared);
  }

  void add(const Numbers& actual, const Numbers& expected, const FlatIndices& flat_indices);

 private:
  template <class T>
  void add_verdicts(const Numbers& actual, const Numbers& expected, const FlatIndices& flat_indices,
                    std::span<const T> verdicts);

  Tolerance tolerance_;
  std::vector<double> verdicts_;
  std::vector<uint8_t> is_mismatch_;
};

}  // namespace tensorpeek
