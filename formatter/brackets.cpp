#include "formatter/brackets.h"

namespace tensorpeek {
namespace {

class BracketWriter {
 public:
  BracketWriter(std::string& out, const Selection& selection, const Cells& cells, const Grid& grid)
      : out_(out), axes_(selection.axes), cells_(cells), grid_(grid) {}

  void write(size_t depth) {
    if (depth == axes_.size()) {
      write_cell();
      return;
    }
    const ShownAxis& axis = axes_[depth];
    const bool innermost = depth + 1 == axes_.size();
    const int64_t items = axis.shown() + (axis.is_cut() ? 1 : 0);
    const int64_t per_line = innermost ? grid_.per_line : 1;
    out_ += '[';
    for (int64_t item = 0, on_line = 0; item < items; ++item, ++on_line) {
      const bool is_gap = item == axis.head && axis.is_cut();
      if (on_line == per_line ||
          (item > 0 && overruns(is_gap ? grid_.gap.size() : grid_.cell_width))) {
        break_line(depth);
        on_line = 0;
      } else if (item > 0) {
        out_ += ',';
        out_ += ' ';
      }
      if (is_gap) {
        out_ += innermost ? std::string_view(grid_.gap) : "...";
      } else {
        write(depth + 1);
      }
    }
    out_ += ']';
  }

 private:
  bool overruns(size_t width) const {
    return static_cast<int64_t>(out_.size() - line_start_ + 2 + width) > grid_.last_column;
  }

  void write_cell() {
    const std::string_view cell = cells_[next_cell_++];
    for (size_t width = cell.size(); width < grid_.cell_width; ++width) out_ += ' ';
    out_ += cell;
  }

  void break_line(size_t depth) {
    out_ += ',';
    out_.append(std::max<size_t>(axes_.size() - depth - 1, 1), '\n');
    line_start_ = out_.size();
    out_.append(grid_.indent + depth + 1, ' ');
  }

  std::string& out_;
  const std::vector<ShownAxis>& axes_;
  const Cells& cells_;
  const Grid& grid_;
  size_t next_cell_ = 0;
  size_t line_start_ = out_.rfind('\n') + 1;
};

}  // namespace

void append_brackets(std::string& out, const Selection& selection, const Cells& cells,
                     const Grid& grid) {
  out.reserve(out.size() + (cells.size() * (cells.width() + 3)));
  BracketWriter(out, selection, cells, grid).write(0);
}

}  // namespace tensorpeek
