// Threads have other numbers in each run, and their lines are interleaved by chance. So each is
// compared with the thread of the other run that starts most like it.
#pragma once

#include "formatter/trace_diff/run.h"

namespace tensorpeek {

/// These are the steps that have figures and are not views, in order. One side is empty for a
/// thread with no partner.
struct ThreadPair {
  Steps first, second;
};

/// If either run has only one thread, the other's are taken as one, in the order of its file.
std::vector<ThreadPair> pair_threads(const TracedRun& first, const TracedRun& second);

}  // namespace tensorpeek
