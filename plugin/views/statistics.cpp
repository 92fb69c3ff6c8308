#include "plugin/views/statistics.h"

#include "formatter/styles/statistics_text.h"
#include "plugin/views/data.h"

namespace tensorpeek {
namespace {

using Figures = std::vector<std::pair<std::string, Datum>>;

Figures figures_of(const TensorStatistics& whole, bool with_indices) {
  const Statistics& statistics = whole.statistics;
  const WalkReport& report = whole.report;
  const DType& dtype = *report.header.dtype;
  const auto extreme = [&](const Statistics::Extreme& found) -> Datum {
    Datum value = Datum::number(extreme_text(statistics, found, dtype));
    if (!with_indices) return value;
    return Record()
        .add("value", value)
        .words(" at ")
        .add("at", unravel(report.header.shape, found.flat_index));
  };

  Figures figures{{"min", {}}, {"max", {}}, {"mean", {}}, {"std", {}}};
  if (statistics.finite > 0) {
    figures[0].second = extreme(statistics.min);
    figures[1].second = extreme(statistics.max);
    figures[2].second = Datum::number(mean_text(statistics, dtype, whole.precision));
    figures[3].second = Datum::number(deviation_text(statistics, whole.precision));
  }
  figures.emplace_back("zeros", statistics.zeros * report.copies());
  figures.emplace_back("nan", statistics.nans * report.copies());
  figures.emplace_back("inf", statistics.infinities * report.copies());
  if (report.unreadable > 0) figures.emplace_back("unreadable", report.unreadable);
  if (dtype.kind == DType::Kind::complex) figures.emplace_back("complex", "by magnitude");
  return figures;
}

}  // namespace

Record TensorStatistics::lines() const {
  Record record = header_record(report.header);
  record.line("count", element_count(report.header.shape));
  for (const auto& [label, value] : figures_of(*this, true)) record.line(label, value);
  if (statistics.finite > 0)
    record.line("histogram", histogram_text(statistics, *report.header.dtype));
  return record;
}

Record TensorStatistics::line() const {
  Record record;
  for (const auto& [label, value] : figures_of(*this, false))
    record.words((record.empty() ? "" : ", ") + label + ": ").add(label, value);
  return record;
}

Record TensorStatistics::cells() const {
  Record record;
  for (const auto& [label, value] : figures_of(*this, false)) {
    // Only some rows have these, so they come last, with their labels.
    const bool is_remark = label == "unreadable" || label == "complex";
    record.add(label, is_remark ? Datum(value).shown_as(label + ": " + value.text()) : value);
  }
  return record;
}

Result<TensorStatistics> compute_statistics(const Program& program, const Descriptor& tensor,
                                            DeviceAccess access, int precision) {
  Statistics statistics(statistics_digits(precision));
  WalkReport report =
      TRY(walk(program, {&tensor}, {access, Walk::Order::storage, Walk::Holes::skip},
               [&](const Chunk& chunk) -> Result<void> {
                 statistics.add(chunk.numbers(), chunk.indices);
                 return {};
               }));
  statistics.add_zeros(report.zeros);
  return TensorStatistics{std::move(statistics), std::move(report), precision};
}

}  // namespace tensorpeek
