// These kernels find the largest elements, and the distinct ones, with the chunks in any order.
#pragma once

#include <unordered_set>

#include "formatter/array/kernels/numbers.h"

namespace tensorpeek {

/// Orders the elements of one dtype exactly, with every NaN after all the numbers.
using SortKey = uint64_t;

/// Keeps the indices of the `k` largest elements of each row. A tie gives the lower index.
class TopK {
 public:
  /// `k` is at least 1. The dtype must not be complex.
  TopK(const DType& dtype, int64_t rows, int64_t length, int64_t k, bool largest);

  /// The chunk's elements have consecutive flat indices, from `first` on.
  void add(const Numbers& numbers, int64_t first);
  /// Returns `k` indices for each row, with that of the most extreme element first.
  std::vector<int64_t> indices() &&;

 private:
  struct Entry {
    SortKey key;
    int64_t index;
    double value;  // This may be rounded.

    bool operator<(const Entry& other) const {
      return key != other.key ? key > other.key : index < other.index;
    }
  };

  template <class T>
  void add_to_row(std::span<const T> values, int64_t row, int64_t start);

  const DType& dtype_;
  int64_t length_, k_;
  bool largest_;
  /// Each row has a heap of `k` entries, with the worst on top.
  std::vector<Entry> heaps_;
};

class Distinct {
 public:
  /// The dtype must not be complex.
  explicit Distinct(const DType& dtype) : dtype_(dtype) {}

  void add(const Numbers& numbers);
  size_t count() const { return keys_.size(); }
  /// Returns the values in rising order, as the 8 bytes of a float64, an int64 or a uint64.
  std::vector<uint64_t> sorted() const;

 private:
  const DType& dtype_;
  std::unordered_set<SortKey> keys_;
};

}  // namespace tensorpeek
