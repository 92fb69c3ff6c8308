// Expressions in commands. The debugger evaluates the head of a path, and the steps from there are
// taken by reading memory, so that they are checked and none of the program's operators runs.
#pragma once

#include <string_view>
#include <vector>

#include "plugin/expressions/syntax.h"
#include "plugin/target/object.h"

namespace tensorpeek {

Result<Object> evaluate_head(const Program& program, const Path& path);

/// What `*` gives for a pointer, a smart pointer, an optional or an iterator.
Result<Object> look_inside(const Object& object);

/// One step, as C++ would take it.
Result<Object> follow(const Object& object, const Step& step);

Result<int64_t> evaluate_integer(const Program& program, std::string_view expression);

/// The expressions in `3,4`, `3x4`, `(rows, cols)` or `[3, 4]`.
std::vector<std::string_view> integer_list(std::string_view list);
Result<std::vector<int64_t>> evaluate_integers(const Program& program, std::string_view list);

}  // namespace tensorpeek
