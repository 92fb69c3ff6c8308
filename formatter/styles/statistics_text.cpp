#include "formatter/styles/statistics_text.h"

#include <algorithm>
#include <cmath>

#include "formatter/styles/scalar_text.h"

namespace tensorpeek {
namespace {

constexpr int histogram_bins = 32;
constexpr int double_digits = 16, int64_digits = 20;

}  // namespace

int statistics_digits(int precision) {
  return precision == full_precision ? int64_digits : precision + 3;
}

std::string extreme_text(const Statistics& statistics, const Statistics::Extreme& extreme,
                         const DType& dtype) {
  return dtype.kind == DType::Kind::complex
             ? statistics.magnitude_text(extreme.value, dtype.fits_float32() ? 7 : double_digits)
             : scalar_text({extreme.value}, dtype);
}

std::string mean_text(const Statistics& statistics, const DType& dtype, int precision) {
  if (statistics.min.value == statistics.max.value && dtype.kind != DType::Kind::boolean)
    return extreme_text(statistics, statistics.min, dtype);
  // A mean that is large beside the spread gets more digits, so that the two can be added.
  const double ratio = std::abs(static_cast<double>(statistics.mean() / statistics.deviation()));
  const double digits = statistics_digits(precision) + (ratio > 1 ? std::log10(ratio) : 0);
  const double most = dtype.is_floating() || dtype.block_bytes < 8 ? double_digits : int64_digits;
  return statistics.mean_text(static_cast<int>(std::min(digits, most)));
}

std::string deviation_text(const Statistics& statistics, int precision) {
  return statistics.deviation_text(std::min(statistics_digits(precision), double_digits));
}

std::string histogram_text(const Statistics& statistics, const DType& dtype) {
  static constexpr std::array bars = {" ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
  const WideFloat spread = statistics.max.value - statistics.min.value;
  const bool bin_for_each = spread == 0 || (!dtype.is_floating() && spread < histogram_bins);
  const auto counts =
      statistics.histogram(bin_for_each ? static_cast<int>(spread) + 1 : histogram_bins);
  const auto tallest = static_cast<double>(std::ranges::max(counts));
  std::string text = extreme_text(statistics, statistics.min, dtype) + " |";
  for (const int64_t count : counts)
    text += bars[static_cast<size_t>(std::ceil(8 * static_cast<double>(count) / tallest))];
  return text + "| " + extreme_text(statistics, statistics.max, dtype) +
         (statistics.is_sampled() ? " (sampled)" : "");
}

}  // namespace tensorpeek
