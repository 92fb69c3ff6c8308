// Puts a second core to work on a long pass over memory, with the same result as one would give.
#pragma once

#include <cstdint>
#include <functional>

#include "formatter/error.h"

namespace tensorpeek {

/// A thread of a relay. The first is the caller's own, and only it may use the debugger.
using Lane = size_t;
inline constexpr Lane own_lane = 0, most_lanes = 2;

using Stage = std::function<Result<void>(Lane lane, int64_t step)>;

/// Runs `load` and then `use` for each step, both in one lane, so that the data stays in that
/// core's cache. Loads overlap the other lane's work; uses run one at a time, in order. The first
/// failure ends it. Unless `may_share`, every step is in the caller's lane.
Result<void> relay(int64_t steps, bool may_share, const Stage& load, const Stage& use);

}  // namespace tensorpeek
