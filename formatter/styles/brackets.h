// The last step of printing: cells laid out in nested brackets.
#pragma once

#include <string>
#include <string_view>

#include "formatter/array/selection.h"
#include "formatter/styles/cells.h"

namespace tensorpeek {

struct Grid {
  size_t indent = 0;                // the column of the outermost bracket
  size_t cell_width = 0;            // shorter cells are right-aligned to this
  int64_t per_line = 1;             // cells on a line of the innermost axis, counting `gap` as one
  int64_t last_column = unlimited;  // a cell that would end after it starts a new line
  std::string gap;                  // stands for the elements left out of the innermost axis
};

void append_brackets(std::string& out, const Selection& selection, const Cells& cells,
                     const Grid& grid);

}  // namespace tensorpeek
