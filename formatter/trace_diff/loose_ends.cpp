#include "formatter/trace_diff/loose_ends.h"

#include <algorithm>
#include <set>

#include "formatter/trace_diff/partners.h"

namespace tensorpeek {

Steps LooseEnds::against(const LooseEnds& other) const {
  const auto likeness = [](const Step* step) {
    return step->is_test ? std::pair(size_t{0}, 0) : std::pair(step->kind, step->output);
  };
  std::set<std::pair<size_t, int>> others;
  for (const Step* step : other.spare) others.insert(likeness(step));
  Steps all = needed;
  std::ranges::copy_if(spare, std::back_inserter(all),
                       [&](const Step* step) { return others.contains(likeness(step)); });
  std::ranges::sort(all);
  return all;
}

LooseEnds find_loose_ends(const TracedRun& run, const TracedRun& other,
                          const std::function<bool(const Step*)>& settled) {
  Partners partners;
  // What a view without figures shows needs an equal itself, so the view needs only the same form.
  std::set<std::pair<size_t, size_t>> view_forms;
  for (const Step& step : other.steps) {
    if (!step.figures && step.role == Step::Role::view) view_forms.emplace(step.kind, step.shape);
    if (step.figures && (step.role != Step::Role::view || step.unread > 0)) partners.add(&step);
  }
  const auto is_loose = [&](const Step& step) {
    if (step.unread == 0 || settled(&step)) return false;
    if (!step.figures) return !view_forms.contains({step.kind, step.shape});
    const auto pair = partners.best_for(&step);
    return !pair || !pair->surely_agrees();
  };

  LooseEnds loose;
  for (auto begin = run.steps.begin(); begin != run.steps.end();) {
    const auto end =
        std::find_if(begin + 1, run.steps.end(), [](const Step& step) { return step.output == 0; });
    // An operator may return more than is wanted of it, as `max` does with its indices.
    const bool has_other_use = !std::all_of(begin, end, is_loose);
    const auto found = std::find_if(begin, end, [&](const Step& step) {
      return !step.is_test && (step.is_in_place || !has_other_use) && is_loose(step);
    });
    if (found != end) {
      loose.needed.push_back(&*found);
    } else if (const auto spare = std::find_if(
                   begin, end, [&](const Step& step) { return step.figures && is_loose(step); });
               spare != end) {
      loose.spare.push_back(&*spare);
    }
    begin = end;
  }
  return loose;
}

}  // namespace tensorpeek
