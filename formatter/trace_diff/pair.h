// A pair is a step of each run, and these functions say how alike the two are.
#pragma once

#include "formatter/trace_diff/run.h"

namespace tensorpeek {

/// Unrelated values have an error of 1 or more, and its estimate is very seldom under this.
inline constexpr double unrelated_error = 0.5;

/// Both steps must have figures.
struct Pair {
  Pair(const Step* one, const Step* other);

  const Step *first, *second;
  /// This estimates the norm of the difference, divided by the larger norm, or that of a remainder
  /// if it is more. It is infinite if the numbers of elements differ, or the NaNs and infinities
  /// do.
  double error;

  double tolerance() const { return std::max(first->tolerance, second->tolerance); }
  bool agrees() const { return error <= tolerance(); }
  /// Returns whether the steps agree, in the same part of their storages, and with no huge values
  /// that could hide a difference.
  bool surely_agrees() const;
  /// Returns whether the operators do the same job, as `linear` and `addmm` do.
  bool is_same_kind() const;
  bool is_same_place() const { return first->place != 0 && first->place == second->place; }
  /// Returns whether both are written into parts of tensors, and those parts differ.
  bool is_misplaced() const {
    return first->destination != 0 && second->destination != 0 &&
           first->destination != second->destination;
  }
  /// Returns whether the values differ, but the figures that ignore their order do not.
  bool is_permuted() const;
  /// Returns whether the larger result seems to repeat the smaller.
  bool is_broadcast() const;
  /// Returns whether both look masked with different values, such as -inf and -1e9.
  bool is_masked_differently() const;
};

/// Returns whether the values are varied enough that they cannot agree with others by chance.
bool is_distinctive(const Step& step);

}  // namespace tensorpeek
