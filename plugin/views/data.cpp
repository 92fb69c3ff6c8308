#include "plugin/views/data.h"

#include "formatter/styles/scalar_text.h"

namespace tensorpeek {
namespace {

/// `next` is the index in the sample of the first element that has not been written.
void append_axis(std::string& out, const Sample& sample, size_t axis, size_t& next) {
  if (axis == sample.selection.axes.size()) {
    const size_t index = next++;
    if (sample.is_readable(index))
      return append_json_number(out, element_text(sample.elements[index], *sample.dtype));
    out += "null";
    return;
  }
  const ShownAxis& shown = sample.selection.axes[axis];
  out += '[';
  for (int64_t i = 0; i <= shown.shown(); ++i) {
    if (i == shown.head && shown.is_cut()) out += "\"...\",";
    if (i == shown.shown()) break;
    append_axis(out, sample, axis + 1, next);
    out += ',';
  }
  if (out.back() == ',') out.pop_back();
  out += ']';
}

}  // namespace

Record type_record(const Header& header) {
  return Record().add("dtype", header.dtype->name).add("shape", header.shape);
}

Datum marks_datum(const Marks& marks) {
  const std::vector<std::string> words = marks.words();
  return Datum::list({words.begin(), words.end()}, " ");
}

Record header_record(const Header& header) {
  return type_record(header)
      .words(" ")
      .add("device", header.device)
      .add("marks", marks_datum(header.marks));
}

Record remark_row(const std::string& name, const std::string& remark) {
  return std::move(
      Record().add("name", name).add("remark", Datum(remark).shown_as('<' + remark + '>')));
}

Record widening_record(const DType& own, const DType& copy) {
  Record record;
  if (copy.name != own.name) record.words(", widened to ").add("widened to", copy.name);
  return record;
}

Record unsynced_record(bool is_unsynced) {
  Record record;
  if (is_unsynced)
    record.words("\n<unsynced: work that is queued on the GPU may not have run>")
        .hidden("unsynced", true);
  return record;
}

void append_json(std::string& out, const Sample& sample) {
  size_t next = 0;
  if (sample.elements.empty()) {
    out += "[]";  // An empty tensor can have any number of empty rows.
  } else {
    append_axis(out, sample, 0, next);
  }
}

}  // namespace tensorpeek
