#include "formatter/trace_diff/threads.h"

#include <algorithm>
#include <deque>

#include "formatter/trace_diff/alignment.h"

namespace tensorpeek {
namespace {

/// Threads are paired in groups of this many, in the order of their starts, to keep the time
/// linear.
constexpr size_t thread_group = 32;

std::deque<Steps> sequences_of(const TracedRun& run, bool as_one) {
  std::deque<Steps> sequences(as_one ? 1 : run.threads);
  for (const Step& step : run.steps) {
    if (step.figures && step.role != Step::Role::view)
      sequences[as_one ? 0 : step.thread].push_back(&step);
  }
  std::erase_if(sequences, [](const Steps& steps) { return steps.empty(); });
  return sequences;
}

}  // namespace

std::vector<ThreadPair> pair_threads(const TracedRun& first, const TracedRun& second) {
  const bool as_one = std::min(first.threads, second.threads) <= 1;
  std::deque<Steps> ones = sequences_of(first, as_one);
  std::deque<Steps> others = sequences_of(second, as_one);
  std::vector<ThreadPair> pairs;
  while (!ones.empty() && !others.empty()) {
    // The best pairs are taken first, so that a thread with a fault cannot take another's partner.
    std::vector<std::tuple<double, size_t, size_t>> candidates;
    for (size_t i = 0; i < std::min(ones.size(), thread_group); ++i) {
      for (size_t j = 0; j < std::min(others.size(), thread_group); ++j)
        candidates.emplace_back(-opening_score(ones[i], others[j]), i, j);
    }
    std::ranges::sort(candidates);
    for (const auto& [score, i, j] : candidates) {
      if (!ones[i].empty() && !others[j].empty())
        pairs.push_back({std::exchange(ones[i], {}), std::exchange(others[j], {})});
    }
    for (auto* side : {&ones, &others}) {
      const auto end = side->begin() + static_cast<ptrdiff_t>(std::min(side->size(), thread_group));
      side->erase(std::remove(side->begin(), end, Steps()), end);
    }
  }
  for (Steps& steps : ones) pairs.push_back({std::move(steps), {}});
  for (Steps& steps : others) pairs.push_back({{}, std::move(steps)});
  return pairs;
}

}  // namespace tensorpeek
