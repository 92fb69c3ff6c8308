#include "formatter/trace_diff/comparison.h"

#include <algorithm>

#include "formatter/trace_diff/detours.h"
#include "formatter/trace_diff/loose_ends.h"
#include "formatter/trace_diff/moves.h"
#include "formatter/trace_diff/threads.h"

namespace tensorpeek {
namespace {

/// Holds some of the steps of both runs.
class StepSet {
 public:
  StepSet(const TracedRun& first, const TracedRun& second)
      : runs_{&first, &second},
        holds_{std::vector<bool>(first.steps.size()), std::vector<bool>(second.steps.size())} {}

  void add(const Pair& pair) {
    holds_[0][pair.first - runs_[0]->steps.data()] = true;
    holds_[1][pair.second - runs_[1]->steps.data()] = true;
  }
  bool has(int side, const Step* step) const {
    return holds_[side][step - runs_[side]->steps.data()];
  }

  /// Returns the other steps of one run that have figures and are neither copies nor views.
  Steps others(int side) const {
    Steps steps;
    for (const Step& step : runs_[side]->steps) {
      if (step.figures && step.role != Step::Role::copy && step.role != Step::Role::view &&
          !has(side, &step))
        steps.push_back(&step);
    }
    return steps;
  }

 private:
  std::array<const TracedRun*, 2> runs_;
  std::array<std::vector<bool>, 2> holds_;
};

Coverage coverage_of(const TracedRun& run, int side, const StepSet& paired) {
  Coverage coverage;
  std::vector<bool> has_later_match(run.threads);
  for (auto end = run.steps.rbegin(); end != run.steps.rend();) {
    const std::ranges::subrange outputs(end, end + end->output + 1);
    const Step& step = outputs.back();
    end = outputs.end();
    if (std::ranges::any_of(outputs, [&](const Step& one) { return paired.has(side, &one); })) {
      ++coverage.matched;
      has_later_match[step.thread] = true;
    } else if (!is_incidental(step)) {
      if (step.figures) coverage.strays.push_back(&step);
      if (!has_later_match[step.thread]) coverage.surplus.push_back(&step);
    }
  }
  coverage.unmatched = run.operators - run.without_figures - coverage.matched;
  std::ranges::reverse(coverage.strays);
  std::ranges::reverse(coverage.surplus);
  return coverage;
}

}  // namespace

Result<RunComparison> compare_runs(const TracedRun& first, const TracedRun& second,
                                   const Poll& poll) {
  std::vector<ThreadPair> threads = pair_threads(first, second);
  std::vector<std::vector<Pair>> alignments;
  StepSet settled(first, second);
  for (const ThreadPair& thread : threads) {
    alignments.push_back(TRY(align(thread.first, thread.second, poll)));
    for (const Pair& pair : alignments.back()) {
      if (pair.agrees() || pair.error < unrelated_error) settled.add(pair);
    }
  }

  RunComparison comparison{find_moves(settled.others(0), settled.others(1))};
  comparison.moved = std::ssize(comparison.pairs);
  StepSet moved(first, second);
  for (const Pair& pair : comparison.pairs) moved.add(pair);
  for (size_t i = 0; i < threads.size(); ++i) {
    auto& [ones, others] = threads[i];
    const size_t removed = std::erase_if(ones, [&](auto step) { return moved.has(0, step); }) +
                           std::erase_if(others, [&](auto step) { return moved.has(1, step); });
    // A step that has moved may have taken the partner of one that has not.
    if (removed > 0) alignments[i] = TRY(align(ones, others, poll));
    std::ranges::copy(without_detours(threads[i], alignments[i]),
                      std::back_inserter(comparison.pairs));
  }
  std::ranges::sort(comparison.pairs, {}, &Pair::first);

  StepSet paired(first, second);
  StepSet sure(first, second);
  for (const Pair& pair : comparison.pairs) {
    paired.add(pair);
    if (pair.surely_agrees()) sure.add(pair);
  }
  comparison.coverage = {coverage_of(first, 0, paired), coverage_of(second, 1, paired)};
  const std::array ends = {
      find_loose_ends(first, second, [&](const Step* step) { return sure.has(0, step); }),
      find_loose_ends(second, first, [&](const Step* step) { return sure.has(1, step); })};
  for (const int side : {0, 1})
    comparison.coverage[side].loose_ends = ends[side].against(ends[1 - side]);
  // A constant that only one run makes, and never uses, stands in for nothing in the other.
  for (const int side : {0, 1}) {
    if (comparison.coverage[1 - side].loose_ends.empty())
      std::erase_if(comparison.coverage[side].loose_ends, std::mem_fn(&Step::is_constant));
  }
  return comparison;
}

}  // namespace tensorpeek
