#include "formatter/array/kernels/comparison.h"

#include <cmath>
#include <limits>

namespace tensorpeek {
namespace {

Tolerance default_tolerance(const DType& dtype) {
  if (dtype.name == "float16" || dtype.name == "complex32") return {1e-3, 1e-5};
  if (dtype.name == "bfloat16" || dtype.name == "bcomplex32") return {1.6e-2, 1e-5};
  if (!dtype.is_floating() || dtype.name.starts_with("float8")) return {};
  return dtype.fits_float32() ? Tolerance{1.3e-6, 1e-5} : Tolerance{1e-7, 1e-7};
}

/// Returns a verdict: the distance between two elements, negated if they are close. The function
/// has no branches, so that it can be vectorised.
template <class T>
T judge(T distance, T expected_magnitude, bool same, const Tolerance& tolerance) {
  const T allowed = tolerance.atol + (tolerance.rtol * expected_magnitude);
  const bool finite = distance <= std::numeric_limits<T>::max();
  const T mismatch = finite ? distance : std::numeric_limits<T>::infinity();
  const T verdict = (finite & (distance <= allowed)) ? -distance : mismatch;
  return same ? 0 : verdict;
}

double magnitude_of(double value) { return std::abs(value); }
double magnitude_of(const Element& z) { return quick_magnitude(z.real, z.imag); }
double distance_between(double a, double b) { return std::abs(a - b); }
double distance_between(const Element& a, const Element& b) {
  return quick_magnitude(a.real - b.real, a.imag - b.imag);
}
bool are_same(double a, double b) { return a == b; }
bool are_same(const Element& a, const Element& b) {
  return (a.real == b.real) & (a.imag == b.imag);
}

void judge_in_doubles(auto actuals, auto expecteds, Tolerance tolerance,
                      std::vector<double>& verdicts) {
  verdicts.resize(actuals.size());
  const double two_nans = tolerance.equal_nan ? 0 : std::numeric_limits<double>::infinity();
  vectorised([=, out = verdicts.data()] {
    const Tolerance local = tolerance;
    const double of_nans = two_nans;
#pragma omp simd
    for (size_t i = 0; i < actuals.size(); ++i) {
      const auto& a = actuals[i];
      const auto& b = expecteds[i];
      const double verdict = judge(distance_between(a, b), magnitude_of(b), are_same(a, b), local);
      out[i] = (std::isnan(magnitude_of(a)) & std::isnan(magnitude_of(b))) ? of_nans : verdict;
    }
  });
}

}  // namespace

Tolerance Tolerance::between(const DType& actual, const DType& expected) {
  const Tolerance a = default_tolerance(actual);
  const Tolerance b = default_tolerance(expected);
  return {std::max(a.rtol, b.rtol), std::max(a.atol, b.atol)};
}

template <class T>
void Comparison::add_verdicts(const Numbers& actual, const Numbers& expected,
                              const FlatIndices& flat_indices, std::span<const T> verdicts) {
  const int size = size_of(actual);
  const auto [count, lowest, highest] = vectorised([=] {
    int over = 0;
    T low = 0;
    T high = 0;
#pragma omp simd reduction(+ : over) reduction(min : low) reduction(max : high)
    for (int i = 0; i < size; ++i) {
      const T distance = verdicts[i];
      over += distance > 0 ? 1 : 0;
      low = distance < low ? distance : low;
      high = distance > high ? distance : high;
    }
    return std::tuple(over, low, high);
  });
  largest_tolerated = std::max<long double>(largest_tolerated, -lowest);
  if (count == 0) return;
  mismatches += count;

  const auto note_in = [&](Mismatch& mismatch) {
    return [&](int i, int64_t flat_index) {
      mismatch = {flat_index, scalar_at(actual, i), scalar_at(expected, i), verdicts[i]};
    };
  };
  flat_indices.each_before(
      first.flat_index, size, [=](int i) { return verdicts[i] > 0; }, note_in(first));
  if (highest < worst.distance) return;
  if (highest > worst.distance) worst = {};
  flat_indices.each_before(
      worst.flat_index, size, [verdicts, top = highest](int i) { return verdicts[i] == top; },
      note_in(worst));
}

void Comparison::add(const Numbers& actual, const Numbers& expected,
                     const FlatIndices& flat_indices) {
  const auto add_quickly = [&]<class A, class B>(std::span<const A> a, std::span<const B> b) {
    constexpr bool both_complex = std::is_same_v<A, Element> && std::is_same_v<B, Element>;
    if constexpr (both_complex || (std::is_floating_point_v<A> && std::is_floating_point_v<B>)) {
      if constexpr (both_complex) {
        if (!are_single(a) || !are_single(b)) return false;
      }
      judge_in_doubles(a, b, tolerance_, verdicts_);
      add_verdicts<double>(actual, expected, flat_indices, verdicts_);
      return true;
    } else if constexpr (std::is_same_v<A, B>) {
      return std::ranges::equal(a, b);
    }
    return false;
  };
  if (std::visit(add_quickly, actual, expected)) return;

  std::vector<long double> verdicts(size_of(actual));
  for (int i = 0; i < size_of(actual); ++i) {
    const Scalar a = scalar_at(actual, i);
    const Scalar b = scalar_at(expected, i);
    const bool both_nan = std::isnan(a.magnitude()) && std::isnan(b.magnitude());
    const bool same = (a.real == b.real && a.imag == b.imag) || (tolerance_.equal_nan && both_nan);
    verdicts[i] = judge(Scalar{a.real - b.real, a.imag - b.imag}.magnitude(), b.magnitude(), same,
                        tolerance_);
  }
  add_verdicts<long double>(actual, expected, flat_indices, verdicts);
}

}  // namespace tensorpeek
