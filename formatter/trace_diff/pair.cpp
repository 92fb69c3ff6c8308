#include "formatter/trace_diff/pair.h"

#include <algorithm>
#include <cmath>

namespace tensorpeek {
namespace {

/// Returns the least relative error that the figures other than the sketches allow. A figure that
/// is absent is NaN, and so is passed over.
double least_error(const Step& one, const Step& other) {
  const Figures& a = *one.figures;
  const Figures& b = *other.figures;
  const double unit = std::max(a.norm, b.norm);
  double least = 0;
  for (const auto figure : {&Figures::norm, &Figures::min, &Figures::max, &Figures::mean}) {
    const double distance = std::abs((a.*figure / unit) - (b.*figure / unit));
    if (distance > least) least = distance;
  }
  return least;
}

/// Takes two Figures or two Remainders. Norms under `least_unit` count as that.
template <class Sums>
double sketch_error(const Sums& a, const Sums& b, double least_unit = 0) {
  const double unit = std::max({a.norm, b.norm, least_unit});
  if (unit == 0) return 0;
  double squares = 0;
  for (int i = 0; i < sketch_size; ++i) {
    const double distance = (a.sketch[i] - b.sketch[i]) / unit;
    squares += distance * distance;
  }
  return std::sqrt(squares);
}

double estimated_error(const Step& one, const Step& other) {
  const Figures& a = *one.figures;
  const Figures& b = *other.figures;
  if (one.elements != other.elements || a.nans != b.nans || a.infinities != b.infinities ||
      a.nonfinite_hash != b.nonfinite_hash)
    return INFINITY;
  if (std::max(a.norm, b.norm) == 0) return 0;
  double error = std::max(sketch_error(a, b), least_error(one, other));
  for (const Remainder& rest : a.remainders) {
    const auto same = std::ranges::find(b.remainders, rest.left_out, &Remainder::left_out);
    // A tiny remainder may be only the rounding noise of the large values.
    if (same != b.remainders.end()) error = std::max(error, sketch_error(rest, *same, 1));
  }
  return std::min(error, 2.0);  // No difference is longer than the two norms together.
}

/// Compares the figures that depend on neither the order nor the number of the values.
bool have_same_distribution(const Pair& pair) {
  const auto figures = [](const Step* step) {
    const double rms = step->figures->norm / std::sqrt(step->elements);
    return std::array{step->figures->min, step->figures->max, step->figures->mean, rms};
  };
  const auto one = figures(pair.first);
  const double allowed = std::clamp(pair.tolerance(), 1e-12, 0.01) * std::max(-one[0], one[1]);
  return std::ranges::equal(one, figures(pair.second),
                            [&](double a, double b) { return std::abs(a - b) <= allowed; });
}

bool looks_masked(const Figures& figures) {
  if (figures.nans > 0) return false;
  return figures.infinities > 0 || (figures.min <= -9e3 && figures.max < -figures.min / 10);
}

}  // namespace

Pair::Pair(const Step* one, const Step* other)
    : first(one), second(other), error(estimated_error(*one, *other)) {}

bool Pair::surely_agrees() const {
  return agrees() && first->destination == second->destination &&
         std::ranges::equal(first->figures->remainders, second->figures->remainders,
                            [&](const Remainder& a, const Remainder& b) {
                              return a.left_out == b.left_out && sketch_error(a, b) <= tolerance();
                            });
}

bool Pair::is_same_kind() const {
  using enum Step::Role;
  const auto [low, high] = std::minmax(first->role, second->role);
  return first->kind == second->kind || (low == linear && high == bias);
}

bool Pair::is_permuted() const {
  return error >= unrelated_error && !std::isinf(error) && have_same_distribution(*this);
}

bool Pair::is_broadcast() const {
  const auto [fewer, more] = std::minmax(first->elements, second->elements);
  return fewer > 0 && fewer < more && more % fewer == 0 && have_same_distribution(*this);
}

bool Pair::is_masked_differently() const {
  const Figures& a = *first->figures;
  const Figures& b = *second->figures;
  if (!looks_masked(a) || !looks_masked(b)) return false;
  if (a.infinities > 0 || b.infinities > 0) return a.infinities == 0 || b.infinities == 0;
  return std::max(a.min / b.min, b.min / a.min) > 2;
}

bool is_distinctive(const Step& step) {
  return step.elements >= 4 && step.figures->min < step.figures->max;
}

}  // namespace tensorpeek
