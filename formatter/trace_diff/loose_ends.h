// A step that no operator reads is a result of its run. Nothing later can show that it is wrong,
// so it needs an equal in the other run, even if it is only a copy or a view. One that has none is
// a loose end.
#pragma once

#include "formatter/trace_diff/pair.h"

namespace tensorpeek {

/// Returns those of `run`, at most one for each operator. `settled` tells the steps that are in a
/// pair which surely agrees.
Steps find_loose_ends(const TracedRun& run, const TracedRun& other,
                      const std::function<bool(const Step*)>& settled);

}  // namespace tensorpeek
