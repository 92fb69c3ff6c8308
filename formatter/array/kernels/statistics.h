// One pass over a tensor's chunks, in any order, for its extremes, moments and counts.
#pragma once

#include <limits>
#include <vector>

#include "formatter/array/kernels/exact_sum.h"
#include "formatter/array/kernels/flat_indices.h"
#include "formatter/array/kernels/numbers.h"

namespace tensorpeek {

struct Sums;

/// Complex elements count by magnitude. Extremes, moments and the histogram are of finite elements.
class Statistics {
 public:
  struct Extreme {
    long double value;
    int64_t place = unlimited;  // the first in logical order
  };

  int64_t finite = 0, zeros = 0, nans = 0, infinities = 0;
  Extreme min{std::numeric_limits<long double>::infinity()}, max{-min.value};

  /// The deviation takes longer where over 9 of its digits are wanted.
  explicit Statistics(int wanted_digits = 0) : is_precise_(wanted_digits > 9) {}

  void add(const Numbers& numbers, const FlatIndices& places);
  /// More zeros, after one that has been added.
  void add_zeros(int64_t count);

  long double mean() const { return origin_ + mean_; }
  /// Of the population.
  long double deviation() const;

  // Each digit of these is right. There are fewer than `digits` where rounding errors could have
  // reached the last.
  std::string mean_text(int digits) const;
  std::string deviation_text(int digits) const;
  /// For an extreme of complex elements.
  std::string magnitude_text(long double magnitude, int digits) const;

  /// Counts in equal bins from `min` to `max`. An exact one would take a second pass, so that of a
  /// large tensor is of a random sample.
  std::vector<int64_t> histogram(int bins) const;
  bool is_sampled() const { return sample_gap_ > 1; }

 private:
  template <class T>
  void add_real(std::span<const T> values, const FlatIndices& places);
  template <class T>
  void add_to_total(std::span<const T> values, T pivot, int count, const Sums& sums);
  long double magnitude_error() const;
  void merge(int64_t count, long double pivot, long double sum, long double squares);
  template <class T>
  void sample(std::span<const T> values);
  uint32_t random();

  // The mean is kept as a distance from the first element, so that a large one costs no digits.
  long double origin_ = 0, mean_ = 0, squares_ = 0;
  ExactSum total_;
  bool is_precise_;
  // For bounds on the errors: of the sums of squares in the chunks, and of one complex magnitude.
  long double squares_error_ = 0, magnitude_epsilon_ = 0;
  int64_t merges_ = 0;
  bool expects_finite_ = true;  // as the last chunk was
  std::vector<long double> sample_;
  int64_t sample_gap_ = 1, next_sample_ = 0, unsampled_zeros_ = 0;
  uint64_t random_state_ = 0;
};

}  // namespace tensorpeek
