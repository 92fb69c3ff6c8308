// Compares two runs: it pairs their threads, aligns each pair, finds the steps that have moved,
// and leaves out detours.
#pragma once

#include "formatter/trace_diff/alignment.h"

namespace tensorpeek {

/// What became of the operators of one run.
struct Coverage {
  int64_t matched = 0, unmatched = 0;
  /// These are the first steps of the unmatched operators, other than the incidental ones.
  Steps strays;
  /// These are the operators that come after the last match of their thread, again without the
  /// incidental ones, but with those that have no figures.
  Steps surplus;
  Steps loose_ends;
};

/// It points into the two runs.
struct RunComparison {
  /// The pairs are in the order of the first run.
  std::vector<Pair> pairs;
  int64_t moved = 0;
  std::array<Coverage, 2> coverage;
};

Result<RunComparison> compare_runs(const TracedRun& first, const TracedRun& second,
                                   const Poll& poll);

}  // namespace tensorpeek
