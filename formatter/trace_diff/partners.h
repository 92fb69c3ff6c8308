// Finds a step that agrees with another, wherever in its run it is.
#pragma once

#include <set>

#include "formatter/trace_diff/pair.h"

namespace tensorpeek {

/// Holds steps of one run, which must have figures.
class Partners {
 public:
  void add(const Step* step) { steps_.insert(step); }
  void remove(const Step* step) { steps_.erase(step); }
  /// Returns the step of the other run, and the best of these that agrees with it.
  std::optional<Pair> best_for(const Step* step) const;

 private:
  struct ByValues {
    bool operator()(const Step* a, const Step* b) const;
  };

  std::set<const Step*, ByValues> steps_;
};

}  // namespace tensorpeek
