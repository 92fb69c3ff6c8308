#include "plugin/views/display.h"

#include "formatter/base/allocation.h"
#include "formatter/styles/one_line.h"
#include "plugin/libraries/library.h"
#include "plugin/views/statistics.h"

namespace tensorpeek {
namespace {

std::string no_values(const Error& reason) {
  return fmt::format("<no values: {}>", reason.message);
}

Result<Reading> read_line(const Program& program, const Descriptor& tensor, DeviceAccess access) {
  return read_selection(program, tensor, select_for_one_line(tensor.layout.shape), access);
}

Result<Reading> read_edges(const Program& program, const Descriptor& tensor,
                           const PrintOptions& print, DeviceAccess access) {
  constexpr int64_t bytes_to_show_one = 96;  // as stored, decoded and written; 30 is usual
  const Selection selection = TRY(select_edges(tensor.layout.shape, print));
  if (tensor.no_values_reason.empty() && !has_room_for(selection.count() * bytes_to_show_one)) {
    return fail(
        "the debugger has too little memory to show {} elements: add a subscript, or lower "
        "threshold or edgeitems",
        selection.count());
  }
  return read_selection(program, tensor, selection, access);
}

}  // namespace

Header header_after(const Descriptor& tensor, const ReadReport& report) {
  Header header = tensor.header();
  if (report.device_index) {
    header.device = Device{Device::Kind::cuda, *report.device_index}.name();
  }
  if (report.capturing) header.marks.others.emplace_back("capturing");
  if (report.unsynced) header.marks.others.emplace_back("unsynced");
  return header;
}

DeviceAccess device_access(const Options& options, bool asked) {
  if (options.device_policy() == DeviceReads::never) return DeviceAccess::forbidden;
  return asked || options.device_policy() == DeviceReads::always ? DeviceAccess::read
                                                                 : DeviceAccess::not_asked;
}

std::string full_form(const Program& program, const Descriptor& tensor, const Options& options,
                      DeviceAccess access) {
  const bool follows_terminal = options.linewidth == Options::terminal_linewidth;
  const PrintOptions print =
      options.for_printing(follows_terminal ? program.debugger().terminal_width() : 0);
  const auto reading = read_edges(program, tensor, print, access);
  if (!reading) return tensor.header().line() + '\n' + no_values(reading.error());

  const Header header = header_after(tensor, reading->report);
  std::string text = header.line() + '\n';
  options.style().append(text, header, reading->sample, print);
  if (!reading->sample.unreadable.empty())
    text += "\n<elements marked ? are in memory that cannot be read>";
  if (reading->report.capturing)
    text += "\n<a CUDA graph is being captured: the work recorded in it has not run>";
  if (options.stats == 1) {
    const auto whole = compute_statistics(program, tensor, access, print.precision);
    text +=
        '\n' + (whole ? whole->line() : fmt::format("<no statistics: {}>", whole.error().message));
  }
  return text;
}

std::string one_line_form(const Program& program, const Descriptor& tensor, const Options& options,
                          DeviceAccess access) {
  const auto reading = read_line(program, tensor, access);
  if (!reading) return one_line(tensor.header(), no_values(reading.error()));
  return one_line(header_after(tensor, reading->report), reading->sample, options.for_printing());
}

std::string values_line(const Program& program, const Descriptor& tensor, const Options& options,
                        DeviceAccess access) {
  const auto reading = read_line(program, tensor, access);
  return reading ? one_line_values(reading->sample, options.for_printing())
                 : no_values(reading.error());
}

std::string display(const Object& object, const Options& options, Form form) {
  const auto tensor = describe(object);
  if (!tensor) return fmt::format("<{}>", tensor.error().message);
  const DeviceAccess access = device_access(options, form == Form::full);
  return form == Form::full ? full_form(object.program(), *tensor, options, access)
                            : one_line_form(object.program(), *tensor, options, access);
}

}  // namespace tensorpeek
