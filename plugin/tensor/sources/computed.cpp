#include "plugin/tensor/sources/computed.h"

#include <algorithm>

#include "formatter/array/tiling.h"
#include "plugin/tensor/read.h"

namespace tensorpeek {
namespace {

constexpr size_t positions_at_once = size_t{1} << 18;

std::vector<Run> runs_of(const Layout& layout, std::span<const Positions> positions) {
  const int64_t row = layout.rank() == 0 ? 1 : layout.shape.back();
  const int64_t stride = row == 1 ? 1 : layout.strides.back();
  std::vector<Run> runs;
  for (const auto [first, count] : positions) {
    for (int64_t at = first; at < first + count; at += runs.back().count)
      runs.push_back(
          {offset_at(layout, at), std::min(first + count - at, row - (at % row)), stride});
  }
  return runs;
}

}  // namespace

Result<std::vector<Element>> PartReader::operator()(const Descriptor& part,
                                                    std::span<const Positions> positions) {
  Reading reading = TRY(read_runs(program_, part, runs_of(part.layout, positions), access_));
  if (!reading.sample.unreadable.empty())
    return fail("the memory at {:#x} cannot be read", reading.report.holes.front().begin);
  if (reading.report.device_index) report_.device_index = reading.report.device_index;
  report_.unsynced = report_.unsynced || reading.report.unsynced;
  report_.capturing = report_.capturing || reading.report.capturing;
  return std::move(reading.sample.elements);
}

Result<void> validate_parts(const Program& program, std::initializer_list<Descriptor*> parts) {
  for (Descriptor* part : parts) {
    *part = TRY(validate(program, *part));
    if (!part->no_values_reason.empty()) return fail("{}", part->no_values_reason);
  }
  return {};
}

void compute_from(Descriptor& tensor, ElementSource source) {
  tensor.layout = Layout::row_major(tensor.layout.shape);
  tensor.data = 0;
  tensor.storage_bytes.reset();
  tensor.compute = [source = std::move(source)](const Program& program, std::span<const Run> runs,
                                                DeviceAccess access,
                                                Element* out) -> Result<ReadReport> {
    PartReader read(program, access);
    std::vector<int64_t> positions;
    for (const Run& run : runs) {
      for (int64_t i = 0; i < run.count; ++i) {
        if (positions.size() == positions_at_once) {
          TRY(source(read, positions, std::exchange(out, out + positions.size())));
          positions.clear();
        }
        positions.push_back(run.offset + (i * run.stride));
      }
    }
    TRY(source(read, positions, out));
    return read.report();
  };
}

}  // namespace tensorpeek
