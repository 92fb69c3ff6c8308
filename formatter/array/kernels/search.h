// This kernel counts the elements that meet a condition, and keeps the first of them.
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
  WideFloat operand = 0;
  std::string text;  // Messages show this, such as `nan` or `> 3`.

  /// Returns whether the test is an ordering, which judges complex elements by magnitude.
  bool is_ordering() const;
};

/// Takes the condition off the end of `line`, as in `x[0] nan` or `x >= 1e3`.
Result<Condition> take_condition(std::string_view& line);

class Search {
 public:
  struct Match {
    int64_t flat_index;
    Scalar value;
  };

  int64_t count = 0;
  std::vector<Match> first;  // These are sorted by flat index.

  /// As in NumPy, the operand is first rounded to a floating `dtype`. `kept` is 1 or more.
  Search(const Condition& condition, const DType& dtype, size_t kept);

  void add(const Numbers& numbers, const FlatIndices& flat_indices);
  /// Counts zeros that were not read. They must come after at least `kept` zeros that were added.
  void add_zeros(int64_t zeros);
  /// Accounts for broadcasting: each element so far recurs at these distances in flat index.
  void repeat(const Layout& distances);

 private:
  template <class T>
  void add_real(std::span<const T> values, const Numbers& numbers, const FlatIndices& flat_indices);
  void add_matches(const Numbers& numbers, const FlatIndices& flat_indices, const auto& is_match);
  bool wants_outside() const;
  void keep(const Match& match);

  Condition::Test test_;
  // Every test except `inf` asks whether an element is inside this closed range, or outside it.
  WideFloat lowest_, highest_;
  size_t kept_;
  int64_t bound_ = unlimited;  // A match at or after this flat index is not among the first.
};

}  // namespace tensorpeek
