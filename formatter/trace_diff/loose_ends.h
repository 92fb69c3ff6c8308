// A step that no operator reads is a result of its run. Nothing later can show that it is wrong,
// so it needs an equal in the other run, even if it is only a copy or a view. One that has none is
// a loose end.
#pragma once

#include "formatter/trace_diff/pair.h"

namespace tensorpeek {

struct LooseEnds {
  Steps needed;  // There is at most one for each operator.
  /// These are single booleans, and outputs of an operator whose others are used. A run may well
  /// have more of them than another.
  Steps spare;

  /// Adds the spare ones that are contradicted: the other run has the like, with another value.
  Steps against(const LooseEnds& other) const;
};

/// `settled` tells the steps that are in a pair which surely agrees.
LooseEnds find_loose_ends(const TracedRun& run, const TracedRun& other,
                          const std::function<bool(const Step*)>& settled);

}  // namespace tensorpeek
