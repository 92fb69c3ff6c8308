// Independent operators may run in another order, or on another thread. An alignment keeps the
// order, so it leaves them out or gives them the wrong partners.
#pragma once

#include "formatter/trace_diff/pair.h"

namespace tensorpeek {

/// Pairs steps that agree, wherever they are. Each step is used at most once.
std::vector<Pair> find_moves(const Steps& first, const Steps& second);

}  // namespace tensorpeek
