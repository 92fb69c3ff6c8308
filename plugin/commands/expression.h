// Expressions in commands. The debugger evaluates all but the trailing subscripts, so that the
// program's `operator[]` is never called on a tensor.
#pragma once

#include <string_view>
#include <vector>

#include "plugin/core/object.h"

namespace tensorpeek {

struct Subscripted {
  std::string_view base;
  std::vector<std::string_view> subscripts;  // the text between each pair of brackets
};

/// Takes the trailing subscripts off a postfix expression. Any other (`*p[1]`) is left whole, as
/// its subscripts bind to less than all of it.
Subscripted split_subscripts(std::string_view expression);

Result<Object> evaluate(const Program& program, std::string_view expression);

Result<int64_t> evaluate_integer(const Program& program, std::string_view expression);

/// `3,4`, `3x4`, `(rows, cols)` or `[3, 4]`.
Result<std::vector<int64_t>> evaluate_integers(const Program& program, std::string_view list);

}  // namespace tensorpeek
