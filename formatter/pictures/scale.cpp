#include "formatter/pictures/scale.h"

#include <algorithm>
#include <cmath>

#include "formatter/array/decimal.h"
#include "formatter/base/text.h"

namespace tensorpeek {
namespace {

constexpr size_t fewest_to_judge = 20;

/// A mask or a sentinel, such as -1e9, is one far value in over `tail` elements. This returns
/// nothing if `value` is not one.
std::optional<Scale> without_sentinel(const std::vector<WideFloat>& sample, const WideFloat& value,
                                      size_t tail, const Scale& extremes) {
  constexpr double far = 1e4;
  if (std::max(value, -value) < far) return std::nullopt;
  std::vector<WideFloat> rest = sample;
  if (std::erase(rest, value) <= tail || rest.size() < fewest_to_judge) return std::nullopt;
  const auto [low, high] = std::ranges::minmax(rest);
  if (low == high || std::max(low - value, value - high) <= far * (high - low)) return std::nullopt;
  return without_outliers(std::move(rest),
                          {value < low ? low : extremes.low, value > high ? high : extremes.high});
}

}  // namespace

const std::array<Rgb, 256>& heat_colours() {
  static const auto colours = [] {
    constexpr std::array<Rgb, 5> stops = {
        {{16, 16, 80}, {30, 85, 160}, {25, 150, 145}, {115, 205, 85}, {255, 235, 50}}};
    std::array<Rgb, 256> table;
    for (size_t level = 0; level < table.size(); ++level) {
      const double along = level / 255. * (stops.size() - 1);
      const size_t before = std::min(static_cast<size_t>(along), stops.size() - 2);
      for (size_t i = 0; i < 3; ++i) {
        table[level][i] =
            std::lround(std::lerp(stops[before][i], stops[before + 1][i], along - before));
      }
    }
    return table;
  }();
  return colours;
}

double Scale::fraction(const WideFloat& value) const {
  return high > low ? std::clamp(static_cast<double>((value - low) / (high - low)), 0., 1.) : 0.5;
}

uint8_t Scale::level(const WideFloat& value) const { return std::lround(fraction(value) * 255); }

std::string Scale::text(const WideFloat& value, int digits) const {
  while (digits < 20 && low < high && rounded_text(low, digits) == rounded_text(high, digits))
    ++digits;
  return rounded_text(value, digits);
}

Result<Scale> parse_scale(std::string_view text) {
  const std::vector<std::string_view> ends = split_unnested(text, ",");
  const auto end = [&](size_t i) {
    return ends.size() == 2 ? parse_wide_float(ends[i]) : std::nullopt;
  };
  const auto is_double = [](const auto& value) {
    return value && std::isfinite(static_cast<double>(*value));
  };
  if (!is_double(end(0)) || !is_double(end(1)) || *end(0) >= *end(1))
    return fail("--range takes two finite numbers that rise, such as -1,1, found '{}'", text);
  return Scale{*end(0), *end(1)};
}

// The bulk is all but a hundredth of the values at each end. An outlier is farther from the bulk
// than twice its width.
Scale without_outliers(std::vector<WideFloat> sample, const Scale& extremes) {
  if (sample.size() < fewest_to_judge) return extremes;
  const auto ranked = [&](size_t rank) {
    std::nth_element(sample.begin(), sample.begin() + rank, sample.end());
    return sample[rank];
  };
  const size_t tail = std::max<size_t>(sample.size() / 100, 1);
  const Scale bulk{ranked(tail), ranked(sample.size() - 1 - tail)};
  if (bulk.low == bulk.high) {  // The picture is a few values on a flat background.
    std::erase(sample, bulk.low);
    const Scale rest = without_outliers(std::move(sample), extremes);
    return {std::min(rest.low, bulk.low), std::max(rest.high, bulk.high)};
  }

  for (const WideFloat& end : {bulk.low, bulk.high}) {
    if (const auto scale = without_sentinel(sample, end, tail, extremes)) return *scale;
  }

  const WideFloat reach = 2 * (bulk.high - bulk.low);
  const Scale fences{bulk.low - reach, bulk.high + reach};
  Scale kept = bulk;
  for (const WideFloat& value : sample) {
    if (value < kept.low && value >= fences.low) kept.low = value;
    if (value > kept.high && value <= fences.high) kept.high = value;
  }
  return {extremes.low >= fences.low ? extremes.low : kept.low,
          extremes.high <= fences.high ? extremes.high : kept.high};
}

bool is_photograph(const Picture& picture, const DType& dtype) {
  using enum Picture::Kind;
  return picture.kind == image || (dtype.name == "uint8" && picture.kind != line &&
                                   picture.kind != points && picture.kind != flow);
}

Scale automatic_scale(const Picture& picture, const DType& dtype, const Statistics& all) {
  if (all.finite == 0) return {0, 1};
  const bool is_image = is_photograph(picture, dtype);
  const int most_labels = picture.kind == Picture::Kind::image ? 1 : 15;
  const bool has_labels = all.max.value > 0 && all.max.value <= most_labels;
  if (is_image && dtype.name == "uint8") return {0, has_labels ? all.max.value : 255};
  const Scale scale = without_outliers(all.sampled_values(), {all.min.value, all.max.value});
  if (is_image && scale.low >= 0 && scale.high <= 1) return {0, 1};
  if (picture.kind != Picture::Kind::flow) return scale;
  const WideFloat longest = std::max(-scale.low, scale.high);
  return {-longest, longest};
}

}  // namespace tensorpeek
