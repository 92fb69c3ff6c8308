#include "formatter/trace_diff/partners.h"

#include <tuple>

namespace tensorpeek {

bool Partners::ByValues::operator()(const Step* a, const Step* b) const {
  const auto key = [](const Step* step) {
    const Figures& figures = *step->figures;
    return std::tie(step->elements, step->destination, figures.norm, figures.sketch,
                    figures.nonfinite_hash, step->line.number, step->output);
  };
  return key(a) < key(b);
}

std::optional<Pair> Partners::best_for(const Step* step) const {
  // Steps that agree have nearly the same norm, so only this many on each side of it are tried.
  constexpr int neighbours = 8;
  auto candidate = steps_.lower_bound(step);
  for (int i = 0; i < neighbours && candidate != steps_.begin(); ++i) --candidate;
  std::optional<Pair> best;
  for (int i = 0; i < 2 * neighbours && candidate != steps_.end(); ++i, ++candidate) {
    const Pair pair(step, *candidate);
    if (pair.agrees() && step->destination == pair.second->destination &&
        (!best || pair.error < best->error))
      best = pair;
  }
  return best;
}

}  // namespace tensorpeek
