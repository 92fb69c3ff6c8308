// This is the default style. Its guarantees are in docs/printing.md.

#include <algorithm>

#include "formatter/styles/brackets.h"
#include "formatter/styles/notation.h"
#include "formatter/styles/style.h"

namespace tensorpeek {
namespace {

Cells write_cells(const Sample& sample, const auto& notation) {
  return {sample, [&](std::string& out, const Element& element) {
            append_element(out, element, sample.dtype->kind, notation);
          }};
}

Grid fit_grid(const Selection& selection, size_t cell_width, int64_t linewidth) {
  Grid grid{.cell_width = cell_width, .gap = "..."};
  if (selection.axes.empty()) return grid;

  // Each level takes a column on both sides; the last cell of a line needs no ", ".
  const int64_t room = linewidth - (2 * std::ssize(selection.axes)) + 2;
  const auto pitch = static_cast<int64_t>(cell_width) + 2;
  const ShownAxis& row = selection.axes.back();
  const int64_t gap_pitch = row.is_cut() ? std::ssize(grid.gap) + 2 : 0;
  if ((row.shown() * pitch) + gap_pitch <= room) {
    grid.per_line = unlimited;
    return grid;
  }
  // In a row that wraps, the gap is as wide as a cell, so that the lines under it stay aligned.
  if (cell_width > grid.gap.size()) grid.gap.insert(0, cell_width - grid.gap.size(), ' ');
  grid.per_line = std::max<int64_t>((room - std::max<int64_t>(gap_pitch - pitch, 0)) / pitch, 1);
  return grid;
}

}  // namespace

void append_plain(std::string& out, const Header& header, const Sample& sample,
                  const PrintOptions& options) {
  if (element_count(header.shape) == 0) {
    out += "[]";
    return;
  }
  const PrintOptions exactly{.precision = full_precision, .sci_mode = options.sci_mode};
  const Cells cells = header.shape.empty()
                          ? write_cells(sample, OwnNotation(*sample.dtype, exactly, true))
                          : write_cells(sample, SharedNotation(sample, options));
  append_brackets(out, sample.selection, cells,
                  fit_grid(sample.selection, cells.width(), options.linewidth));
}

}  // namespace tensorpeek
