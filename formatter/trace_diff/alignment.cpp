#include "formatter/trace_diff/alignment.h"

#include <algorithm>
#include <cmath>

namespace tensorpeek {
namespace {

/// The best alignment is sought among this many steps of each sequence at a time.
constexpr size_t window = 64;

StepSpan at_most(StepSpan steps, size_t count) {
  return steps.first(std::min(count, steps.size()));
}

/// Returns the evidence that two steps correspond, or 0 if they cannot. One pair that agrees
/// outweighs two that only have the same names.
double pair_score(const Step* first, const Step* second) {
  const bool is_same_size = first->elements == second->elements;
  if (!is_same_size && first->kind != second->kind) return 0;
  const Pair pair(first, second);
  const double names = (pair.is_same_kind() ? 2 : 0) + (pair.is_same_place() ? 1 : 0) +
                       (first->input_elements == second->input_elements ? 0.25 : 0);
  const bool has_copy = first->role == Step::Role::copy || second->role == Step::Role::copy;
  if (pair.agrees()) {
    const double values = is_distinctive(*first) ? 8 : 1.5;
    // A copy repeats the values of an earlier step, which is the better partner.
    return (has_copy ? values / 4 : values) + names - pair.error;
  }
  if (has_copy && !(pair.is_same_kind() && pair.is_same_place())) return 0;
  if (!is_same_size) return names / 8;
  if (first->is_floating != second->is_floating) return names / 2;
  const double closeness = pair.error < 1 ? std::min(-2 * std::log10(pair.error), 5.0) : 0;
  if (pair.is_same_kind() || pair.error < unrelated_error) return closeness + names;
  return first->shape == second->shape ? 0.25 + (names / 4) : 0;
}

struct Position {
  size_t first, second;
};

struct Path {
  std::vector<Position> positions;
  double score;
};

/// Finds the pairs with the highest total score, by Needleman and Wunsch's method with free gaps.
Path best_path(StepSpan first, StepSpan second) {
  // Each cell holds the best score of the steps from its row and column on.
  const size_t width = second.size() + 1;
  std::vector<double> best((first.size() + 1) * width);
  for (size_t i = first.size(); i-- > 0;) {
    for (size_t j = second.size(); j-- > 0;) {
      // A model repeats its layers, so the nearest of equal partners has to win.
      const double discount = 1 - (static_cast<double>(i + j) / (16 * window));
      const double paired =
          best[((i + 1) * width) + j + 1] + (discount * pair_score(first[i], second[j]));
      best[(i * width) + j] =
          std::max({paired, best[((i + 1) * width) + j], best[(i * width) + j + 1]});
    }
  }
  Path path{.score = best[0]};
  for (size_t i = 0, j = 0; best[(i * width) + j] > 0;) {
    if (best[(i * width) + j] == best[((i + 1) * width) + j]) {
      ++i;
    } else if (best[(i * width) + j] == best[(i * width) + j + 1]) {
      ++j;
    } else {
      path.positions.push_back({i++, j++});
    }
  }
  return path;
}

class Aligner {
 public:
  Aligner(StepSpan first, StepSpan second)
      : first_(first),
        second_(second),
        searches_left_(500 * (std::ssize(first) + std::ssize(second))) {}

  Result<std::vector<Pair>> run(const Poll& poll) {
    while (!first_.empty() && !second_.empty()) {
      const Pair next(first_[0], second_[0]);
      if (next.agrees() && next.is_same_kind()) {
        pairs_.push_back(next);
        skip({1, 1});
      } else {
        align_window();
        TRY(poll());
      }
    }
    return std::move(pairs_);
  }

 private:
  void skip(Position count) {
    first_ = first_.subspan(std::min(count.first, first_.size()));
    second_ = second_.subspan(std::min(count.second, second_.size()));
  }

  Pair pair_at(Position at) const { return {first_[at.first], second_[at.second]}; }

  void align_window() {
    const StepSpan first = at_most(first_, window);
    const StepSpan second = at_most(second_, window);
    const auto path = best_path(first, second).positions;
    size_t related = 0;
    size_t alike = 0;
    for (const Position at : path) {
      const Pair pair = pair_at(at);
      related += pair.error < unrelated_error && is_distinctive(*pair.first) ? 1 : 0;
      alike +=
          pair.is_same_kind() && (pair.first->shape == pair.second->shape || pair.is_same_place())
              ? 1
              : 0;
    }
    if (related == 0 && 4 * alike < 3 * window && skip_to_agreement()) return;
    // With nothing in common here, the steps that one run has extra are most likely these.
    if (related + alike == 0) {
      if (first_.size() > second_.size() + window) return skip({window / 2, 0});
      if (second_.size() > first_.size() + window) return skip({0, window / 2});
    }
    if (path.empty()) return skip({window, window});

    // The far half of the path may change once the steps after the window are seen.
    const bool sees_all = first.size() == first_.size() && second.size() == second_.size();
    Position end{};
    for (const Position at : path) {
      if (!sees_all && end.first > 0 && std::max(at.first, at.second) >= window / 2) break;
      pairs_.push_back(pair_at(at));
      end = {at.first + 1, at.second + 1};
    }
    skip(end);
  }

  /// Looks beyond the window of each sequence for a step that agrees with one in the other's, and
  /// brings the nearest into the window. That passes over a long stretch that only one run has.
  bool skip_to_agreement() {
    const auto is_among = [&](const Step* step, StepSpan others) {
      searches_left_ -= static_cast<int64_t>(window);
      return is_distinctive(*step) && std::ranges::any_of(at_most(others, window), [&](auto other) {
               return other->elements == step->elements && Pair(step, other).agrees();
             });
    };
    const size_t longest = std::max(first_.size(), second_.size());
    for (size_t far = window; far < longest && searches_left_ > 0; ++far) {
      const bool in_first = far < first_.size() && is_among(first_[far], second_);
      if (in_first || (far < second_.size() && is_among(second_[far], first_))) {
        skip(in_first ? Position{far - (window / 4), 0} : Position{0, far - (window / 4)});
        return true;
      }
    }
    return false;
  }

  StepSpan first_, second_;
  /// Searches that fail would take quadratic time, so all of them share a budget.
  int64_t searches_left_;
  std::vector<Pair> pairs_;
};

}  // namespace

Result<std::vector<Pair>> align(StepSpan first, StepSpan second, const Poll& poll) {
  return Aligner(first, second).run(poll);
}

double opening_score(StepSpan first, StepSpan second) {
  return best_path(at_most(first, window / 4), at_most(second, window / 4)).score;
}

}  // namespace tensorpeek
