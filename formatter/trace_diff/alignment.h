// An alignment pairs the steps of two sequences in order, as `diff` pairs lines. It goes by values
// where they agree, so that it needs no table of decompositions, and by names and shapes after the
// runs have parted.
#pragma once

#include <span>

#include "formatter/trace_diff/pair.h"

namespace tensorpeek {

/// This is called now and then, and may fail to interrupt the work.
using Poll = std::function<Result<void>()>;

using StepSpan = std::span<const Step* const>;

/// The steps must have figures. The time grows linearly with their number.
Result<std::vector<Pair>> align(StepSpan first, StepSpan second, const Poll& poll);

/// Scores the best alignment of the first few steps of each sequence.
double opening_score(StepSpan first, StepSpan second);

}  // namespace tensorpeek
