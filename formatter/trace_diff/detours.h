// Two runs may reach the same result by different operators, such as `sqrt` and `div` in one and
// `rsqrt` and `mul` in the other. That is a detour, and its steps differ although nothing is wrong.
// Detours are told by their form. One that leads nowhere ends in a loose end.
#pragma once

#include "formatter/trace_diff/pair.h"
#include "formatter/trace_diff/threads.h"

namespace tensorpeek {

/// Returns whether a step needs no partner: a copy, a view, or a product that its bias completes.
inline bool is_incidental(const Step& step) {
  return step.role == Step::Role::copy || step.role == Step::Role::view || step.has_bias_next;
}

/// Returns the pairs of an alignment, less those in detours.
std::vector<Pair> without_detours(const ThreadPair& steps, const std::vector<Pair>& pairs);

}  // namespace tensorpeek
