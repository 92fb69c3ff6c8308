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

double estimated_error(const Step& one, const Step& other) {
  const Figures& a = *one.figures;
  const Figures& b = *other.figures;
  if (one.elements != other.elements || a.nans != b.nans || a.infinities != b.infinities ||
      a.nonfinite_hash != b.nonfinite_hash)
    return INFINITY;
  const double unit = std::max(a.norm, b.norm);
  if (unit == 0) return 0;
  double squares = 0;
  for (int i = 0; i < sketch_size; ++i) {
    const double distance = (a.sketch[i] - b.sketch[i]) / unit;
    squares += distance * distance;
  }
  // No difference is longer than the two norms together.
  return std::min(std::max(std::sqrt(squares), least_error(one, other)), 2.0);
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
