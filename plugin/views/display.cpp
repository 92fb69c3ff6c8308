#include "plugin/views/display.h"

#include "formatter/base/allocation.h"
#include "formatter/styles/notation.h"
#include "formatter/styles/one_line.h"
#include "plugin/libraries/describe.h"
#include "plugin/libraries/type_erased.h"
#include "plugin/runtime/containers.h"
#include "plugin/views/data.h"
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
  // This allows for an element's raw bytes, its decoded value and its text. About 30 is typical.
  constexpr int64_t bytes_per_shown_element = 96;
  const Selection selection = TRY(select_edges(tensor.layout.shape, print));
  if (tensor.no_values_reason.empty() &&
      !has_room_for(selection.count() * bytes_per_shown_element)) {
    return fail(
        "the debugger has too little memory to show {} elements: add a subscript, or lower "
        "threshold or edgeitems",
        selection.count());
  }
  return read_selection(program, tensor, selection, access);
}

}  // namespace

DeviceAccess device_access(const Options& options, bool asked) {
  if (options.device_policy() == DeviceReads::never) return DeviceAccess::forbidden;
  return asked || options.device_policy() == DeviceReads::always ? DeviceAccess::read
                                                                 : DeviceAccess::not_asked;
}

Record full_form(const Program& program, const Descriptor& tensor, const Options& options,
                 DeviceAccess access) {
  const bool follows_terminal = options.linewidth == Options::terminal_linewidth;
  const PrintOptions print =
      options.for_printing(follows_terminal ? program.console().terminal_width() : 0);
  auto reading = read_edges(program, tensor, print, access);
  if (!reading) {
    return header_record(tensor.header())
        .words("\n<no values: ")
        .add("no values", reading.error().message)
        .words(">");
  }

  const Header header = header_after(tensor, reading->report);
  const auto sample = std::make_shared<const Sample>(std::move(reading->sample));
  const auto write = [sample, header, print, &style = options.style()](std::string& out,
                                                                       Rendering rendering) {
    return rendering == Rendering::json ? append_json(out, *sample)
                                        : style.append(out, header, *sample, print);
  };
  Record record = header_record(header);
  record.words("\n").add("values", Datum::written_by(write));
  if (!sample->unreadable.empty())
    record.words("\n<elements marked ? are in memory that cannot be read>");
  if (reading->report.capturing)
    record.words("\n<a CUDA graph is being captured: the work recorded in it has not run>");
  if (options.stats != 1) return record;

  if (const auto whole = compute_statistics(program, tensor, access, print.precision)) {
    record.words("\n").add("statistics", whole->line());
  } else {
    record.words("\n<no statistics: ").add("no statistics", whole.error().message).words(">");
  }
  return record;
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
  if (!reading) return no_values(reading.error());
  const Sample& sample = reading->sample;
  return tensor.layout.rank() == 0 ? element_text(*sample.dtype, sample.elements.front(), options)
                                   : one_line_values(sample, options.for_printing());
}

std::string element_text(const DType& dtype, const Element& element, const Options& options) {
  std::string text;
  append_element(text, element, dtype.kind, OwnNotation(dtype, options.for_printing(), false));
  return text;
}

bool is_holder(const Type& type) { return std::ranges::count(holder_types, type.name()) > 0; }

std::string list_summary(int64_t size) { return fmt::format("size={}", size); }

std::string display(const Object& object, const Options& options, Form form) {
  if (is_ivalue(object.type())) {
    const auto held = unwrap_type_erased(object);
    return held ? display(*held, options, Form::one_line) : "";
  }
  if (is_holder(object.type())) {
    const auto items = as_sequence(object);
    return items ? list_summary(items->size) : fmt::format("<{}>", items.error().message);
  }
  const auto tensor = describe(object);
  if (!tensor) return fmt::format("<{}>", tensor.error().message);
  const DeviceAccess access = device_access(options, form == Form::full);
  return form == Form::full ? full_form(object.program(), *tensor, options, access).text()
                            : one_line_form(object.program(), *tensor, options, access);
}

}  // namespace tensorpeek
