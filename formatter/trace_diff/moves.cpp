#include "formatter/trace_diff/moves.h"

#include "formatter/trace_diff/partners.h"

namespace tensorpeek {

std::vector<Pair> find_moves(const Steps& first, const Steps& second) {
  Partners unused;
  for (const Step* step : second) {
    if (is_distinctive(*step)) unused.add(step);
  }
  std::vector<Pair> moves;
  for (const Step* step : first) {
    if (const auto best = unused.best_for(step)) {
      moves.push_back(*best);
      unused.remove(best->second);
    }
  }
  return moves;
}

}  // namespace tensorpeek
