#include "formatter/styles/one_line.h"

#include <algorithm>

#include "formatter/styles/cells.h"
#include "formatter/styles/notation.h"

namespace tensorpeek {
namespace {

constexpr size_t narrowest_values = 40;

class LineWriter {
 public:
  LineWriter(const Sample& sample, const PrintOptions& options, size_t width)
      : sample_(sample), notation_(*sample.dtype, options, false), width_(width) {}

  std::string finish() && {
    write(0);
    return std::move(out_);
  }

 private:
  void write(size_t depth) {
    if (depth == sample_.selection.axes.size()) {
      write_element(next_element_++);
      return;
    }
    const ShownAxis& axis = sample_.selection.axes[depth];
    out_ += '[';
    for (int64_t index = 0; index < axis.size; ++index) {
      if (index > 0) out_ += ", ";
      if (index > 0 && (index == axis.head || is_full())) cut_ = true;
      if (cut_) {
        out_ += "...";
        break;
      }
      write(depth + 1);
    }
    out_ += ']';
  }

  void write_element(size_t index) {
    if (sample_.is_readable(index)) {
      append_element(out_, sample_.elements[index], sample_.dtype->kind, notation_);
    } else {
      out_ += unreadable_mark;
    }
  }

  /// Leaves room for one more element, and for closing each level after a cut.
  bool is_full() const {
    const size_t levels = std::min<size_t>(sample_.selection.axes.size(), 3);
    return out_.size() + ((levels + 1) * std::string_view(", ...]").size()) > width_;
  }

  const Sample& sample_;
  OwnNotation notation_;
  size_t width_;
  std::string out_;
  size_t next_element_ = 0;
  bool cut_ = false;
};

}  // namespace

Selection select_for_one_line(const Shape& shape) {
  return select_first(shape, one_line_width / std::string_view("0, ").size());
}

std::string one_line_values(const Sample& sample, const PrintOptions& options, size_t width) {
  if (sample.elements.empty()) return "[]";
  PrintOptions in_force = options;
  if (sample.selection.axes.empty()) in_force.precision = full_precision;
  return LineWriter(sample, in_force, width).finish();
}

std::string one_line(const Header& header, const Sample& sample, const PrintOptions& options) {
  const size_t taken = std::min(one_line(header, "").size(), one_line_width - narrowest_values);
  return one_line(header, one_line_values(sample, options, one_line_width - taken));
}

std::string one_line(const Header& header, std::string_view values) {
  std::string text = header.type() + ' ';
  if (header.device != "cpu") text += header.device + ' ';
  return text.append(values) + header.flags();
}

}  // namespace tensorpeek
