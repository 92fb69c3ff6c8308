// Puts a second core to work on a long pass over memory, with the same result as one would give.
#pragma once

#include <cstdint>
#include <functional>

#include "formatter/base/error.h"

namespace tensorpeek {

/// A thread of a pipeline. The main worker is the caller's thread, and only it may use the
/// debugger.
using Worker = size_t;
inline constexpr Worker main_worker = 0, max_workers = 2;

using Stage = std::function<Result<void>(Worker worker, int64_t step)>;

/// Runs `load` and then `use` for each step, both in one worker, so that the data stays in that
/// core's cache. Loads overlap the other worker's work; uses run one at a time, in order. The first
/// failure ends the pipeline. Unless `may_share` is set, the main worker runs every step.
Result<void> run_pipeline(int64_t steps, bool may_share, const Stage& load, const Stage& use);

}  // namespace tensorpeek
