#include "formatter/trace/figures.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <tuple>

#include "formatter/array/kernels/vectorised.h"
#include "formatter/trace/row_major.h"

namespace tensorpeek {
namespace {

/// This is the output function of SplitMix64. Changing it changes the format of traces.
uint64_t hash_of(uint64_t index) {
  uint64_t bits = (index + 1) * 0x9e3779b97f4a7c15;
  bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
  return bits ^ (bits >> 31);
}

/// Scales and copies the values, with zeros for those that are not finite. Returns the extremes of
/// the finite ones, and the count of the others.
template <class T>
std::tuple<T, T, int> copy_finite(std::span<const T> values, double scale, double* out) {
  constexpr T none = std::numeric_limits<T>::infinity();
  const T* in = values.data();
  T low = none;
  T high = -none;
  int nonfinite = 0;
#pragma omp simd reduction(min : low) reduction(max : high) reduction(+ : nonfinite)
  for (size_t i = 0; i < values.size(); ++i) {
    const T value = in[i];
    const bool is_finite = std::abs(value) < none;
    const T for_low = is_finite ? value : none;
    const T for_high = is_finite ? value : -none;
    low = for_low < low ? for_low : low;
    high = for_high > high ? for_high : high;
    nonfinite += is_finite ? 0 : 1;
    out[i] = static_cast<double>(is_finite ? value : 0) * scale;
  }
  return {low, high, nonfinite};
}

/// Adds up values in groups of 16, with a separate sum for each lane. That fixes the order of the
/// additions, so vectors of any width give the same figures.
class RunningFigures {
 public:
  /// The values are divided by 2 to this power while they are summed.
  explicit RunningFigures(int exponent) : exponent_(exponent) {}

  /// Every batch but the last must be a whole number of groups.
  template <class T>
  void add(std::span<const T> values) {
    alignas(64) std::array<double, batch_size> finite;  // NOLINT(*-member-init)
    const auto [low, high, nonfinite] =
        vectorised([&] { return copy_finite(values, std::ldexp(1.0, -exponent_), finite.data()); });
    figures_.min = std::min<double>(figures_.min, low);
    figures_.max = std::max<double>(figures_.max, high);
    if (nonfinite > 0) count_nonfinite(values);
    const size_t groups = (values.size() + sketch_size - 1) / sketch_size;
    std::fill(finite.data() + values.size(), finite.data() + (groups * sketch_size), 0);
    vectorised([&] { add_groups(finite.data(), groups); });
    count_ += static_cast<int64_t>(values.size());
  }

  Figures finish() const {
    Figures result = figures_;
    double sum = 0;
    double squares = 0;
    for (int lane = 0; lane < sketch_size; ++lane) {
      sum += sums_[lane];
      squares += squares_[lane];
      for (int turn = 0; turn < sketch_size; ++turn)
        result.sketch[lane] += turned_[turn][(lane + turn) % sketch_size];
    }
    const double unit = std::ldexp(1.0, exponent_);
    for (double& bucket : result.sketch) bucket *= unit;
    result.norm = std::sqrt(squares) * unit;
    const int64_t finite = count_ - result.nans - result.infinities;
    // Adding zero makes a negative zero positive, as either could have come first.
    result.min = finite > 0 ? result.min + 0.0 : NAN;
    result.max = finite > 0 ? result.max + 0.0 : NAN;
    result.mean = finite > 0 ? sum / static_cast<double>(finite) * unit : NAN;
    return result;
  }

 private:
  template <class T>
  void count_nonfinite(std::span<const T> values) {
    for (size_t i = 0; i < values.size(); ++i) {
      if (std::isfinite(values[i])) continue;
      const bool is_nan = std::isnan(values[i]);
      ++(is_nan ? figures_.nans : figures_.infinities);
      const int kind = is_nan ? 0 : 1 + static_cast<int>(values[i] < 0);
      figures_.nonfinite_hash += static_cast<uint32_t>(hash_of((3 * (count_ + i)) + kind));
    }
  }

  /// One hash gives the signs of a group, and how far its lanes are turned to reach their buckets.
  /// Without the turn, a whole column of a matrix could fall in one bucket.
  void add_groups(const double* values, size_t groups) {
    for (size_t group = 0; group < groups; ++group, values += sketch_size) {
      const uint64_t hash = hash_of((count_ / sketch_size) + group);
      double* buckets = turned_[hash >> 60].data();
#pragma omp simd
      for (size_t lane = 0; lane < sketch_size; ++lane) {
        const double value = values[lane];
        sums_[lane] += value;
        squares_[lane] += value * value;
        buckets[lane] +=
            std::bit_cast<double>(std::bit_cast<uint64_t>(value) ^ (hash >> lane << 63));
      }
    }
  }

  alignas(64) std::array<Sketch, sketch_size> turned_{};
  Sketch sums_{}, squares_{};
  Figures figures_{.min = INFINITY, .max = -INFINITY};
  int64_t count_ = 0;
  int exponent_;
};

}  // namespace

Figures figures_of(const std::byte* data, const DType& dtype, const Layout& layout) {
  const auto summed = [&](int exponent) {
    RunningFigures running(exponent);
    RowMajorReader reader(data, dtype, layout);
    while (!reader.at_end()) std::visit([&](auto values) { running.add(values); }, reader.next());
    return running.finish();
  };
  const Figures figures = summed(0);
  // The squares of very large or very small doubles are out of range unless they are scaled first.
  const double largest = std::max(-figures.min, figures.max);
  if (largest > 0x1p450) return summed(600);
  if (largest > 0 && largest < 0x1p-450) return summed(-600);
  return figures;
}

}  // namespace tensorpeek
