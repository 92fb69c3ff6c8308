#include "formatter/trace_diff/detours.h"

#include <algorithm>
#include <span>

namespace tensorpeek {
namespace {

using Pairs = std::span<const Pair>;

/// A detour has fewer pairs than this that ought to agree, and two differences are related if
/// fewer than this agree between them.
constexpr ptrdiff_t few = 8;

/// Returns whether nothing but a fault explains why the steps differ.
bool ought_to_agree(const Pair& pair) {
  const bool has_other_layout = pair.first->shape != pair.second->shape && pair.is_permuted();
  return pair.is_same_kind() && !has_other_layout && !pair.is_broadcast() &&
         !pair.is_masked_differently() &&
         (pair.first->elements == pair.second->elements || pair.is_same_place());
}

/// A stretch is the pairs that differ between two that agree, or after the last that agrees.
struct Stretch {
  const ThreadPair& steps;
  const Pair* before;  // This is null at the start.
  Pairs differing, agreeing_after;

  /// Counts the steps of both runs that have no partner, up to the next pair that agrees.
  ptrdiff_t unpaired() const {
    return unpaired(steps.first, &Pair::first) + unpaired(steps.second, &Pair::second);
  }

  ptrdiff_t unpaired(const Steps& all, const Step* Pair::* side) const {
    const auto begin =
        before == nullptr ? all.begin() : std::ranges::upper_bound(all, before->*side);
    const auto end =
        agreeing_after.empty() ? all.end() : std::ranges::lower_bound(all, agreeing_after[0].*side);
    return std::count_if(begin, end, [](const Step* step) { return !is_incidental(*step); }) -
           std::ranges::count_if(differing,
                                 [&](const Pair& pair) { return !is_incidental(*(pair.*side)); });
  }

  /// Returns whether the form of the stretch shows a fault, whatever comes after it.
  bool is_fault() const {
    const ptrdiff_t strict = std::ranges::count_if(differing, ought_to_agree);
    // At the end, one run may only have stopped in the middle of a decomposition.
    if (agreeing_after.empty()) return strict > 0 || unpaired() < few;
    if (strict >= few || (strict == std::ssize(differing) && unpaired() == 0)) return true;
    return std::ranges::any_of(
        differing, [](const Pair& pair) { return pair.is_same_place() && ought_to_agree(pair); });
  }

  /// Returns whether an operator that agrees has an input of the size of the last that differs.
  bool may_be_absorbed() const {
    const Pair& last = differing.back();
    const auto reads = [](const Step* step, const Step* result) {
      return std::ranges::count(step->input_elements, result->elements) > 0;
    };
    return std::ranges::any_of(agreeing_after, [&](const Pair& pair) {
      return reads(pair.first, last.first) || reads(pair.second, last.second);
    });
  }
};

}  // namespace

std::vector<Pair> without_detours(const ThreadPair& steps, const std::vector<Pair>& pairs) {
  // This goes backwards, since a stretch is also a fault if it leads straight to one.
  std::vector<Pair> kept;
  bool is_fault = false;
  for (auto end = pairs.rbegin(); end != pairs.rend();) {
    const auto middle = std::find_if_not(end, pairs.rend(), std::mem_fn(&Pair::agrees));
    const auto begin = std::find_if(middle, pairs.rend(), std::mem_fn(&Pair::agrees));
    const Stretch stretch{steps,
                          begin == pairs.rend() ? nullptr : &*begin,
                          {begin.base(), middle.base()},
                          {middle.base(), end.base()}};
    is_fault = begin != middle && (stretch.is_fault() ||
                                   (is_fault && middle - end < few && !stretch.may_be_absorbed()));
    kept.insert(kept.end(), end, is_fault ? begin : middle);
    end = begin;
  }
  std::ranges::reverse(kept);
  return kept;
}

}  // namespace tensorpeek
