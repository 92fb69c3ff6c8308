#include "formatter/styles/brackets.h"

#include <utility>

namespace tensorpeek {
namespace {

/// Fills the output with blanks in bulk and writes over them, so that padding costs nothing.
class BracketWriter {
 public:
  BracketWriter(std::string& out, const Selection& selection, const Cells& cells, const Grid& grid)
      : out_(out), axes_(selection.axes), cells_(cells), grid_(grid) {}

  void write() && {
    axes_.empty() ? write_cell() : write_axis(0);
    out_.resize(end_);
  }

 private:
  void write_axis(size_t depth) {
    const ShownAxis& axis = axes_[depth];
    const bool innermost = depth + 1 == axes_.size();
    const int64_t items = axis.shown() + (axis.is_cut() ? 1 : 0);
    const int64_t per_line = innermost ? grid_.per_line : 1;
    *take(1) = '[';
    for (int64_t item = 0, on_line = 0; item < items; ++item, ++on_line) {
      const bool is_gap = item == axis.head && axis.is_cut();
      if (on_line == per_line ||
          (item > 0 && overruns(is_gap ? grid_.gap.size() : grid_.cell_width))) {
        break_line(depth);
        on_line = 0;
      } else if (item > 0) {
        *take(2) = ',';
      }
      if (is_gap) {
        write_padded(innermost ? std::string_view(grid_.gap) : "...", 0);
      } else {
        innermost ? write_cell() : write_axis(depth + 1);
      }
    }
    *take(1) = ']';
  }

  char* take(size_t count) {
    end_ += count;
    if (end_ > out_.size()) out_.resize(end_ + std::min<size_t>(end_, 4096), ' ');
    return &out_[end_ - count];
  }

  void write_padded(std::string_view text, size_t width) {
    width = std::max(width, text.size());
    std::ranges::copy(text, take(width) + width - text.size());
  }

  void write_cell() {
    const size_t length = cells_.length(next_cell_++);
    write_padded({std::exchange(next_text_, next_text_ + length), length}, grid_.cell_width);
  }

  bool overruns(size_t width) const {
    return static_cast<int64_t>(end_ - line_start_ + 2 + width) > grid_.last_column;
  }

  void break_line(size_t depth) {
    *take(1) = ',';
    for (size_t lines = std::max<size_t>(axes_.size() - depth - 1, 1); lines > 0; --lines)
      *take(1) = '\n';
    line_start_ = end_;
    take(grid_.indent + depth + 1);
  }

  std::string& out_;
  const std::vector<ShownAxis>& axes_;
  const Cells& cells_;
  const Grid& grid_;
  size_t next_cell_ = 0;
  const char* next_text_ = cells_.text().data();
  size_t end_ = out_.size();
  size_t line_start_ = out_.rfind('\n') + 1;
};

}  // namespace

void append_brackets(std::string& out, const Selection& selection, const Cells& cells,
                     const Grid& grid) {
  out.reserve(out.size() + (cells.size() * (cells.width() + 4)));
  BracketWriter(out, selection, cells, grid).write();
}

}  // namespace tensorpeek
