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
  if (error < unrelated_error || std::isinf(error)) return false;
  const Figures& a = *first->figures;
  const Figures& b = *second->figures;
  const double allowed = std::clamp(tolerance(), 1e-12, 0.01);
  const double largest = std::max(-a.min, a.max);
  return std::abs(a.norm - b.norm) <= allowed * a.norm &&
         std::ranges::all_of(std::array{a.min - b.min, a.max - b.max, a.mean - b.mean},
                             [&](double apart) { return std::abs(apart) <= allowed * largest; });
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
