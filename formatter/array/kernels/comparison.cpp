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
  const T allowed = tolerance.allowed(expected_magnitude);
  const bool finite = distance < infinity;
  const T mismatch = finite ? distance : infinity;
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
  const double two_nans = tolerance.equal_nan ? 0 : infinity;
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

/// Returns whether doubles can hold the squares of the parts, and of any differences between them.
bool squares_fit(std::span<const Element> values) {
  const auto is_extreme = [](double part) {
    const double size = std::abs(part);
    return ((size > 0) & (size < 1e-130)) | ((size > 1e130) & (size < infinity));
  };
  return count_passing(0, static_cast<int>(values.size()), [=](int i) {
           return is_extreme(values[i].real) | is_extreme(values[i].imag);
         }) == 0;
}

WideFloat judge_widely(const Scalar& a, const Scalar& b, const Tolerance& tolerance) {
  if (a.real == b.real && a.imag == b.imag) return 0;
  const WideFloat distance = Scalar{a.real - b.real, a.imag - b.imag}.magnitude();
  const WideFloat magnitude = b.magnitude();
  const bool same = tolerance.equal_nan && isnan(magnitude) && isnan(a.magnitude());
  return judge(distance, magnitude, same, tolerance);
}

/// Returns the number of mismatches, and the lowest and highest of the verdicts and zero.
std::tuple<int, double, double> tally(std::span<const double> verdicts) {
  return vectorised([=] {
    int over = 0;
    double low = 0;
    double high = 0;
#pragma omp simd reduction(+ : over) reduction(min : low) reduction(max : high)
    for (size_t i = 0; i < verdicts.size(); ++i) {
      const double verdict = verdicts[i];
      over += verdict > 0 ? 1 : 0;
      low = verdict < low ? verdict : low;
      high = verdict > high ? verdict : high;
    }
    return std::tuple(over, low, high);
  });
}

std::tuple<int, WideFloat, WideFloat> tally(std::span<const WideFloat> verdicts) {
  int over = 0;
  WideFloat low;
  WideFloat high;
  for (const WideFloat& verdict : verdicts) {
    over += verdict > 0 ? 1 : 0;
    if (verdict < low) low = verdict;
    if (verdict > high) high = verdict;
  }
  return {over, low, high};
}

struct PairSums {
  double squared_distance, actual_squared, expected_squared, product;
  double largest_distance;
  double largest_excess;  // This is over 0 if a distance is more than the tolerance allows.
};

/// If `Checked` is set, this leaves out the pairs that are not finite. Otherwise they make
/// `squared_distance` not finite.
template <bool Checked, class A, class B>
PairSums sum_pairs(std::span<const A> actuals, std::span<const B> expecteds, Tolerance tolerance) {
  return vectorised([=] {
    const Tolerance local = tolerance;
    // GCC does not vectorise this loop for floats if it goes through the spans.
    const A* actual = actuals.data();
    const B* expected = expecteds.data();
    const int count = static_cast<int>(actuals.size());
    double dd = 0;
    double aa = 0;
    double bb = 0;
    double ab = 0;
    double largest = 0;
    double excess = 0;
#pragma omp simd reduction(+ : dd, aa, bb, ab) reduction(max : largest, excess)
    for (int i = 0; i < count; ++i) {
      double a = actual[i];
      double b = expected[i];
      if constexpr (Checked) {
        const bool counts = (std::abs(a) < infinity) & (std::abs(b) < infinity);
        a = counts ? a : 0;
        b = counts ? b : 0;
      }
      const double distance = std::abs(a - b);
      const double over = distance - local.allowed(std::abs(b));
      dd += distance * distance;
      aa += a * a;
      bb += b * b;
      ab += a * b;
      largest = distance > largest ? distance : largest;
      excess = over > excess ? over : excess;
    }
    return PairSums{dd, aa, bb, ab, largest, excess};
  });
}

/// Returns false, and adds nothing, if the squares may have left the range of a double.
template <class A, class B>
bool add_pair_sums(const PairSums& pairs, std::span<const A> actuals, std::span<const B> expecteds,
                   Comparison::Sums& sums) {
  const auto is_safe = [](double squares, auto values) {
    const auto is_tiny = [=](int i) { return (values[i] != 0) & (std::abs(values[i]) < 1); };
    return squares < 1e300 &&
           (squares > 1e-200 || count_passing(0, static_cast<int>(values.size()), is_tiny) == 0);
  };
  if (!is_safe(pairs.actual_squared, actuals) || !is_safe(pairs.expected_squared, expecteds))
    return false;
  sums = {sums.squared_distance + pairs.squared_distance,
          sums.actual_squared + pairs.actual_squared,
          sums.expected_squared + pairs.expected_squared, sums.product + pairs.product};
  return true;
}

/// Returns the largest distance if the same pass has shown that all of the pairs are close, which
/// saves judging them one by one.
std::optional<double> add_sums(const Numbers& actual, const Numbers& expected,
                               const Tolerance& tolerance, Comparison::Sums& sums) {
  std::optional<double> close_within;
  const auto add_quickly = [&]<class A, class B>(std::span<const A> a, std::span<const B> b) {
    if constexpr (std::is_floating_point_v<A> && std::is_floating_point_v<B>) {
      const PairSums pairs = sum_pairs<false>(a, b, tolerance);
      const bool is_finite = std::isfinite(pairs.squared_distance);
      if (is_finite && pairs.largest_excess == 0) close_within = pairs.largest_distance;
      return add_pair_sums(is_finite ? pairs : sum_pairs<true>(a, b, tolerance), a, b, sums);
    } else if constexpr (std::is_same_v<A, Element> && std::is_same_v<B, Element>) {
      // The sums of complex numbers are those of their parts.
      const auto parts = [](auto values) {
        return std::span(reinterpret_cast<const double*>(values.data()), 2 * values.size());
      };
      const auto is_infinite = [=](int i) {
        return !std::isfinite(a[i].real + a[i].imag + b[i].real + b[i].imag);
      };
      return count_passing(0, static_cast<int>(a.size()), is_infinite) == 0 &&
             add_pair_sums(sum_pairs<false>(parts(a), parts(b), tolerance), parts(a), parts(b),
                           sums);
    }
    return false;
  };
  if (std::visit(add_quickly, actual, expected)) return close_within;
  for (int i = 0; i < size_of(actual); ++i) {
    const Scalar a = scalar_at(actual, i);
    const Scalar b = scalar_at(expected, i);
    if (!isfinite(a.real + a.imag + b.real + b.imag)) continue;
    for (const auto& [x, y] : {std::pair(a.real, b.real), std::pair(a.imag, b.imag)})
      sums = {sums.squared_distance + ((x - y) * (x - y)), sums.actual_squared + (x * x),
              sums.expected_squared + (y * y), sums.product + (x * y)};
  }
  return close_within;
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
  const auto [count, lowest, highest] = tally(verdicts);
  largest_tolerated = std::max<WideFloat>(largest_tolerated, -lowest);
  if (count == 0) return;
  mismatches += count;
  is_mismatch_.resize(size);
  vectorised([verdicts, out = is_mismatch_.data()] {
    for (size_t i = 0; i < verdicts.size(); ++i) out[i] = verdicts[i] > 0 ? 1 : 0;
  });
  pattern.add(is_mismatch_, flat_indices);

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
  if (const auto distance = add_sums(actual, expected, tolerance_, sums)) {
    largest_tolerated = std::max<WideFloat>(largest_tolerated, *distance);
    return;
  }
  const auto add_quickly = [&]<class A, class B>(std::span<const A> a, std::span<const B> b) {
    constexpr bool both_complex = std::is_same_v<A, Element> && std::is_same_v<B, Element>;
    if constexpr (both_complex || (std::is_floating_point_v<A> && std::is_floating_point_v<B>)) {
      if constexpr (both_complex) {
        if (!squares_fit(a) || !squares_fit(b)) return false;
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

  std::vector<WideFloat> verdicts(size_of(actual));
  for (int i = 0; i < std::ssize(verdicts); ++i)
    verdicts[i] = judge_widely(scalar_at(actual, i), scalar_at(expected, i), tolerance_);
  add_verdicts<WideFloat>(actual, expected, flat_indices, verdicts);
}

}  // namespace tensorpeek
