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

/// Scales and copies the values, with zeros for those whose magnitude is not under the ceiling.
/// Returns the extremes of those that are under it, and the count of the others.
template <class T>
std::tuple<T, T, int> copy_under(std::span<const T> values, T ceiling, double scale, double* out) {
  constexpr T none = std::numeric_limits<T>::infinity();
  const T* in = values.data();
  T low = none;
  T high = -none;
  int others = 0;
#pragma omp simd reduction(min : low) reduction(max : high) reduction(+ : others)
  for (size_t i = 0; i < values.size(); ++i) {
    const T value = in[i];
    const bool is_under = std::abs(value) < ceiling;
    const T for_low = is_under ? value : none;
    const T for_high = is_under ? value : -none;
    low = for_low < low ? for_low : low;
    high = for_high > high ? for_high : high;
    others += is_under ? 0 : 1;
    out[i] = static_cast<double>(is_under ? value : 0) * scale;
  }
  return {low, high, others};
}

/// Adds up values in groups of 16, with a separate sum for each lane. That fixes the order of the
/// additions, so vectors of any width give the same figures.
class RunningFigures {
 public:
  /// The values are divided by 2 to this power while they are summed.
  RunningFigures(int exponent, double ceiling) : exponent_(exponent), ceiling_(ceiling) {}

  /// Counts the finite values that are not under the ceiling.
  int64_t left_out() const { return others_ - figures_.nans - figures_.infinities; }

  /// Every batch but the last must be a whole number of groups.
  template <class T>
  void add(std::span<const T> values) {
    alignas(64) std::array<double, batch_size> finite;  // NOLINT(*-member-init)
    const auto [low, high, others] = vectorised([&] {
      return copy_under(values, static_cast<T>(ceiling_), std::ldexp(1.0, -exponent_),
                        finite.data());
    });
    figures_.min = std::min<double>(figures_.min, low);
    figures_.max = std::max<double>(figures_.max, high);
    others_ += others;
    if (others > 0) count_nonfinite(values);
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
    const int64_t finite = count_ - others_;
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

  /// One hash gives a group's signs and weight, and how far its lanes are turned to reach their
  /// buckets. Without the turn, a whole column of a matrix could fall in one bucket.
  void add_groups(const double* values, size_t groups) {
    for (size_t group = 0; group < groups; ++group, values += sketch_size) {
      const uint64_t hash = hash_of((count_ / sketch_size) + group);
      double* buckets = turned_[hash >> 60].data();
      const double weight = 0.75 + (static_cast<double>(hash >> 16 & 0xffffff) * 0x1p-25);
#pragma omp simd
      for (size_t lane = 0; lane < sketch_size; ++lane) {
        const double value = values[lane];
        sums_[lane] += value;
        squares_[lane] += value * value;
        buckets[lane] +=
            std::bit_cast<double>(std::bit_cast<uint64_t>(value * weight) ^ (hash >> lane << 63));
      }
    }
  }

  alignas(64) std::array<Sketch, sketch_size> turned_{};
  Sketch sums_{}, squares_{};
  Figures figures_{.min = INFINITY, .max = -INFINITY};
  int64_t count_ = 0, others_ = 0;
  int exponent_;
  double ceiling_;
};

void for_each_batch(RowMajorReader reader, const auto& use) {
  while (!reader.at_end()) std::visit(use, reader.next());
}

double largest_magnitude(const Figures& figures) { return std::max(-figures.min, figures.max); }

RunningFigures summed_under(const RowMajorReader& reader, double ceiling) {
  const auto summed = [&](int exponent) {
    RunningFigures running(exponent, ceiling);
    for_each_batch(reader, [&](auto values) { running.add(values); });
    return running;
  };
  RunningFigures running = summed(0);
  // The squares of very large or very small doubles are out of range unless they are scaled first.
  const double largest = largest_magnitude(running.finish());
  if (largest > 0x1p450) return summed(600);
  if (largest > 0 && largest < 0x1p-450) return summed(-600);
  return running;
}

/// A gap is this many powers of two, or more, that no value has. All magnitudes under 2 count as 1.
constexpr int narrowest_gap = 4;

/// Returns the top of each gap, from the highest down.
std::vector<double> gaps_in(const RowMajorReader& reader) {
  constexpr int bias = 1023, of_nonfinite = 2047;
  std::array<bool, of_nonfinite + 1> has_exponent{};
  for_each_batch(reader, [&](auto values) {
    for (const double value : values)
      has_exponent[std::bit_cast<uint64_t>(value) >> 52 & of_nonfinite] = true;
  });
  has_exponent[bias] = std::count(has_exponent.begin(), has_exponent.begin() + bias + 1, true) > 0;
  std::vector<double> gaps;
  int above = 0;
  for (int exponent = of_nonfinite - 1; exponent >= bias && gaps.size() < most_remainders;
       --exponent) {
    if (!has_exponent[exponent]) continue;
    if (above - exponent > narrowest_gap) gaps.push_back(std::ldexp(1.0, above - bias));
    above = exponent;
  }
  return gaps;
}

}  // namespace

Figures figures_of(const std::byte* data, const DType& dtype, const Layout& layout) {
  const RowMajorReader reader(data, dtype, layout);
  Figures figures = summed_under(reader, INFINITY).finish();
  if (largest_magnitude(figures) >= 2 << narrowest_gap) {
    for (const double gap : gaps_in(reader)) {
      const RunningFigures running = summed_under(reader, gap);
      const Figures under = running.finish();
      figures.remainders.push_back({running.left_out(), under.norm, under.sketch});
    }
  }
  return figures;
}

}  // namespace tensorpeek
