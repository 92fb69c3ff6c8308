// The last step of printing lays the cells out in nested brackets.
#pragma once

#include <string>
#include <string_view>

#include "formatter/array/selection.h"
#include "formatter/styles/cells.h"

namespace tensorpeek {

struct Grid {
  size_t indent = 0;                // The outermost bracket is in this column.
  size_t cell_width = 0;            // Shorter cells are right-aligned to this width.
  int64_t per_line = 1;             // A line holds this many cells, counting `gap` as one.
  int64_t last_column = unlimited;  // A cell that would end after this starts a new line.
  std::string gap;                  // This replaces the elements cut from the innermost axis.
};

void append_brackets(std::string& out, const Selection& selection, const Cells& cells,
                     const Grid& grid);

}  // namespace tensorpeek
