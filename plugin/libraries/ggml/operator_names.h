// Names ggml's operators from the library's own tables, as their numbers change between releases.
#pragma once

#include "plugin/libraries/ggml/node.h"

namespace tensorpeek {

/// Returns the name that `ggml_op_desc` would, such as `MUL_MAT` or `SILU`. It is empty if the
/// program's table cannot be found, or has no such operator.
std::string ggml_operator_name(const Program& program, const GgmlNode& node);

}  // namespace tensorpeek
