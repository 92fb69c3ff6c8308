#include "plugin/views/statistics.h"

#include <fmt/ranges.h>

#include "formatter/styles/statistics_text.h"

namespace tensorpeek {
namespace {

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
    add("mean", mean_text(statistics, dtype, precision));
    add("std", deviation_text(statistics, precision));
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
  Statistics statistics(statistics_digits(precision));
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
