// Counting the elements that meet a condition, and keeping the first of them in logical order.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "formatter/array/kernels/flat_indices.h"
#include "formatter/array/kernels/numbers.h"

namespace tensorpeek {

struct Condition {
  enum class Test : uint8_t { nan, inf, nonfinite, at_least, at_most, equal, unequal, over, under };

  Test test;
  long double operand = 0;
  std::string text;  // `nan`, `> 3`

  /// Whether a complex element is judged by its magnitude.
  bool is_ordering() const;
};

/// Takes the condition off the end of `line`, as in `x[0] nan` or `x >= 1e3`.
Result<Condition> take_condition(std::string_view& line);

class Search {
 public:
  struct Match {
    int64_t place;
    Scalar value;
  };

  int64_t count = 0;
  std::vector<Match> first;  // in logical order

  /// As in NumPy, the operand is first rounded to a floating `dtype`. `kept` is 1 or more.
  Search(const Condition& condition, const DType& dtype, size_t kept);

  void add(const Numbers& numbers, const FlatIndices& places);
  /// More zeros, which follow at least `kept` that have been added.
  void add_zeros(int64_t zeros);
  /// Each element so far stands for several, at these distances in logical order.
  void repeat(const Layout& distances);

 private:
  template <class T>
  void add_real(std::span<const T> values, const Numbers& numbers, const FlatIndices& places);
  void add_matches(const Numbers& numbers, const FlatIndices& places, const auto& is_match);
  bool wants_outside() const;
  void keep(const Match& match);

  Condition::Test test_;
  // Each test but `inf` is whether an element is in this range, or is not.
  long double lowest_, highest_;
  size_t kept_;
  int64_t bound_ = unlimited;  // a match from here on is not among the first
};

}  // namespace tensorpeek
