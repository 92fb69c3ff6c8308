// This kernel finds a tensor's extremes, moments and counts in one pass, with chunks in any order.
#pragma once

#include <vector>

#include "formatter/array/kernels/exact_sum.h"
#include "formatter/array/kernels/flat_indices.h"
#include "formatter/array/kernels/numbers.h"

namespace tensorpeek {

struct ChunkSums;

/// Complex elements count by magnitude. Extremes, moments and the histogram are of finite elements.
class Statistics {
 public:
  struct Extreme {
    WideFloat value;
    int64_t flat_index = unlimited;  // A tie gives the lowest index.
  };

  int64_t finite = 0, zeros = 0, nans = 0, infinities = 0;
  Extreme min{WideFloat::infinity()}, max{-min.value};

  /// Asking for more than 9 digits makes the deviation more precise, and slower to compute.
  explicit Statistics(int wanted_digits = 0) : is_precise_(wanted_digits > 9) {}

  void add(const Numbers& numbers, const FlatIndices& flat_indices);
  /// Counts zeros that were not read. They must come after a zero that was added.
  void add_zeros(int64_t count);

  WideFloat mean() const { return total_.value() / finite; }
  /// Returns the standard deviation of the population.
  WideFloat deviation() const;

  // Every digit that these functions return is right. They return fewer than `digits` if rounding
  // errors could have reached the last one.
  std::string mean_text(int digits) const;
  std::string deviation_text(int digits) const;
  /// Formats an extreme of complex elements.
  std::string magnitude_text(const WideFloat& magnitude, int digits) const;

  /// Counts the elements in equal bins from `min` to `max`. An exact histogram would take a second
  /// pass, so a large tensor is sampled at random.
  std::vector<int64_t> histogram(int bins) const;
  bool is_sampled() const { return sample_gap_ > 1; }
  /// Returns the finite elements that were added, or a random sample of them.
  const std::vector<WideFloat>& sampled_values() const { return sample_; }

 private:
  template <class T>
  void add_real(std::span<const T> values, const FlatIndices& flat_indices);
  template <class T>
  void add_to_total(std::span<const T> values, int count, const ChunkSums& sums);
  WideFloat magnitude_error() const;
  void merge(int64_t count, const ChunkSums& sums);
  template <class T>
  void sample(std::span<const T> values);
  uint32_t random();

  // The running mean is kept as a distance from the first element, so that a large one costs no
  // digits.
  WideFloat origin_ = 0, mean_ = 0, squares_ = 0;
  ExactSum total_;
  bool is_precise_;
  // These bound the error of the chunks' sums of squares, and the relative error of a magnitude.
  WideFloat squares_error_;
  double magnitude_epsilon_ = 0;
  int64_t merges_ = 0;
  bool expects_finite_ = true;  // A chunk is expected to be like the previous one.
  std::vector<WideFloat> sample_;
  int64_t sample_gap_ = 1, next_sample_ = 0, unsampled_zeros_ = 0;
  uint64_t random_state_ = 0;
};

}  // namespace tensorpeek
