#include "plugin/tensor/sources/computed.h"

#include <algorithm>

#include "formatter/array/tiling.h"

namespace tensorpeek {
namespace {

constexpr size_t indices_at_once = size_t{1} << 18;

std::vector<Run> runs_of(const Layout& layout, std::span<const IndexRange> ranges) {
  const int64_t row = layout.rank() == 0 ? 1 : layout.shape.back();
  const int64_t stride = row == 1 ? 1 : layout.strides.back();
  std::vector<Run> runs;
  for (const auto [first, count] : ranges) {
    for (int64_t at = first; at < first + count; at += runs.back().count)
      runs.push_back(
          {offset_at(layout, at), std::min(first + count - at, row - (at % row)), stride});
  }
  return runs;
}

}  // namespace

Result<Sample> PartReader::values(const Descriptor& part, std::span<const IndexRange> ranges) {
  const std::vector<Run> runs = runs_of(part.layout, ranges);
  if (runs.empty()) return Sample{part.dtype};
  Reading reading = TRY(part.source->read(context_, part, runs, count_of(runs)));
  if (!reading.sample.unreadable.empty()) last_hole_ = reading.report.holes.front().begin;
  report_.merge(reading.report);
  return std::move(reading.sample);
}

Result<Sample> PartReader::values(const Descriptor& part, std::span<const int64_t> indices) {
  std::vector<IndexRange> ranges;
  for (const int64_t index : indices) append_index(ranges, index);
  return values(part, ranges);
}

Result<std::vector<Element>> PartReader::indices(const Descriptor& part,
                                                 std::span<const IndexRange> ranges) {
  Sample sample = TRY(values(part, ranges));
  if (!sample.unreadable.empty()) return context_.program.unreadable(last_hole_);
  return std::move(sample.elements);
}

bool ComputedSource::is_direct(const ReadContext& context, const Descriptor& /*tensor*/) const {
  return std::ranges::all_of(
      parts(), [&](const Descriptor* part) { return part->source->is_direct(context, *part); });
}

Result<Reading> ComputedSource::read(const ReadContext& context, const Descriptor& tensor,
                                     std::span<const Run> runs, int64_t count) const {
  Reading all(*tensor.dtype, count);
  PartReader read(context);
  std::vector<int64_t> indices;
  size_t done = 0;
  const auto compute_batch = [&]() -> Result<void> {
    Reading batch(*tensor.dtype, indices.size());
    TRY(compute(read, indices, batch));
    all.put(done, batch);
    done += indices.size();
    indices.clear();
    return {};
  };
  for (const Run& run : runs) {
    for (int64_t i = 0; i < run.count; ++i) {
      if (indices.size() == indices_at_once) TRY(compute_batch());
      indices.push_back(run.offset + (i * run.stride));
    }
  }
  TRY(compute_batch());
  all.report = read.report();
  return all;
}

}  // namespace tensorpeek
