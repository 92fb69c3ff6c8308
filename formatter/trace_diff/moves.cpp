#include "formatter/trace_diff/moves.h"

#include <map>

namespace tensorpeek {

std::vector<Pair> find_moves(const Steps& first, const Steps& second) {
  // Steps that agree have nearly the same norm, so only this many on each side of it are tried.
  constexpr int neighbours = 8;
  const auto key = [](const Step* step) { return std::pair(step->elements, step->figures->norm); };
  std::multimap<std::pair<int64_t, double>, const Step*> unused;
  for (const Step* step : second) {
    if (is_distinctive(*step)) unused.emplace(key(step), step);
  }
  std::vector<Pair> moves;
  for (const Step* step : first) {
    auto candidate = unused.lower_bound(key(step));
    for (int i = 0; i < neighbours && candidate != unused.begin(); ++i) --candidate;
    std::optional<Pair> best;
    auto taken = unused.end();
    for (int i = 0; i < 2 * neighbours && candidate != unused.end(); ++i, ++candidate) {
      const Pair pair(step, candidate->second);
      if (!pair.agrees() || (best && best->error <= pair.error)) continue;
      best = pair;
      taken = candidate;
    }
    if (!best) continue;
    moves.push_back(*best);
    unused.erase(taken);
  }
  return moves;
}

}  // namespace tensorpeek
