// These functions reduce one chunk to the counts and sums that Statistics merges.
#pragma once

#include <span>

#include "formatter/array/wide_float.h"

namespace tensorpeek {

/// The extremes and the sums cover only the finite values.
struct ChunkSums {
  /// The pivot is one of the values. Summing distances from it keeps a large mean from costing
  /// digits of the variance.
  WideFloat pivot;
  WideFloat sum, squares;  // These add up the distances, and their squares.
  double epsilon = 0;      // This bounds the relative error of each addition.
  WideFloat lowest, highest;
  int zeros = 0, nans = 0, infinities = 0;
  int lowest_bit = 0;  // Each float or double is a multiple of 2 to this power.
};

/// Sums in doubles, unless `precise` is set or doubles lack the range or precision for the values.
/// `expects_finite` is a hint, which saves time if it is true of the chunk.
template <class T>
ChunkSums sum_chunk(std::span<const T> values, bool precise, bool expects_finite);

}  // namespace tensorpeek
