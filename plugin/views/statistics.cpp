#include "plugin/views/statistics.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

namespace tensorpeek {
namespace {

constexpr int histogram_bins = 32;

int digits_for(int precision) { return precision == full_precision ? 20 : precision + 3; }

std::string extreme_text(const Statistics& statistics, const Statistics::Extreme& extreme,
                         const DType& dtype) {
  return dtype.kind == DType::Kind::complex
             ? statistics.magnitude_text(extreme.value, dtype.fits_float32() ? 7 : 16)
             : scalar_text({extreme.value}, dtype);
}

std::string histogram_text(const Statistics& statistics, const DType& dtype) {
  static constexpr std::array bars = {" ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
  const long double spread = statistics.max.value - statistics.min.value;
  const bool bin_for_each = spread == 0 || (!dtype.is_floating() && spread < histogram_bins);
  const auto counts =
      statistics.histogram(bin_for_each ? static_cast<int>(spread) + 1 : histogram_bins);
  const int64_t tallest = std::ranges::max(counts);
  std::string text = extreme_text(statistics, statistics.min, dtype) + " |";
  for (const int64_t count : counts)
    text += bars[static_cast<size_t>(std::ceil(8.0L * count / tallest))];
  return text + "| " + extreme_text(statistics, statistics.max, dtype) +
         (statistics.is_sampled() ? " (sampled)" : "");
}

std::vector<std::string> entries(const TensorStatistics& survey, bool with_places) {
  const auto& [statistics, report, precision] = survey;
  const DType& dtype = *report.header.dtype;
  std::vector<std::string> texts;
  const auto add = [&](std::string_view name, const auto& value) {
    texts.push_back(fmt::format("{}: {}", name, value));
  };
  if (statistics.finite == 0) {
    for (const char* name : {"min", "max", "mean", "std"}) add(name, "none");
  } else {
    for (const auto& [name, extreme] :
         {std::pair("min", statistics.min), {"max", statistics.max}}) {
      add(name,
          extreme_text(statistics, extreme, dtype) +
              (with_places ? " at " + index_text(report.header.shape, extreme.flat_index) : ""));
    }
    // A mean that is large beside the spread gets more digits, so that the two can be added.
    const int most = dtype.is_floating() || dtype.block_bytes < 8 ? 16 : 20;
    const int digits = std::min(digits_for(precision), most);
    const long double ratio = std::abs(statistics.mean()) / statistics.deviation();
    const long double extra = ratio > 1 ? std::log10(ratio) : 0;
    add("mean", statistics.min.value == statistics.max.value && dtype.kind != DType::Kind::boolean
                    ? extreme_text(statistics, statistics.min, dtype)
                    : statistics.mean_text(std::min<long double>(digits + extra, most)));
    add("std", statistics.deviation_text(std::min(digits, 16)));
  }
  add("zeros", statistics.zeros * report.copies());
  add("nan", statistics.nans * report.copies());
  add("inf", statistics.infinities * report.copies());
  if (report.unreadable > 0) add("unreadable", report.unreadable);
  if (dtype.kind == DType::Kind::complex) add("complex", "by magnitude");
  return texts;
}

}  // namespace

std::string TensorStatistics::lines() const {
  std::string text =
      fmt::format("{}\ncount: {}\n{}", report.header.line(), element_count(report.header.shape),
                  fmt::join(entries(*this, true), "\n"));
  if (statistics.finite > 0)
    text += "\nhistogram: " + histogram_text(statistics, *report.header.dtype);
  return text;
}

std::string TensorStatistics::line() const {
  return fmt::to_string(fmt::join(entries(*this, false), ", "));
}

Result<TensorStatistics> compute_statistics(const Program& program, const Descriptor& tensor,
                                            DeviceAccess access, int precision) {
  Statistics statistics(digits_for(precision));
  WalkReport report =
      TRY(walk(program, {&tensor}, {access, Walk::Order::storage, Walk::Holes::skip},
               [&](const Chunk& chunk) -> Result<void> {
                 statistics.add(chunk.numbers(), chunk.places);
                 return {};
               }));
  statistics.add_zeros(report.zeros);
  return TensorStatistics{std::move(statistics), std::move(report), precision};
}

}  // namespace tensorpeek
