#include "plugin/tensor/read.h"

#include <algorithm>

namespace tensorpeek {

Result<Reading> read_runs(const Program& program, const Descriptor& tensor,
                          std::span<const Run> runs, DeviceAccess access) {
  TRY(check_has_values(tensor));
  const int64_t count = count_of(runs);
  if (count == 0) return Reading(*tensor.dtype, 0);
  Reading reading = TRY(tensor.source->read({program, access}, tensor, runs, count));
  if (std::ranges::count(reading.sample.unreadable, true) < count) return reading;
  return program.unreadable(reading.report.holes.front().begin);
}

Result<Reading> read_selection(const Program& program, const Descriptor& tensor,
                               const Selection& selection, DeviceAccess access) {
  TRY(check_has_values(tensor));
  Reading reading =
      TRY(read_runs(program, tensor, selected_runs(tensor.layout, selection), access));
  reading.sample.selection = selection;
  return reading;
}

Header header_after(const Descriptor& tensor, const ReadReport& report) {
  Header header = tensor.header();
  if (report.device_index) {
    header.device = Device{Device::Kind::cuda, *report.device_index}.name();
  }
  if (report.capturing) header.marks.others.emplace_back("capturing");
  if (report.unsynced) header.marks.others.emplace_back("unsynced");
  return header;
}

}  // namespace tensorpeek
