// Lays out a buffer as the flags say.
#pragma once

#include "plugin/expressions/flags.h"
#include "plugin/tensor/descriptor.h"

namespace tensorpeek {

/// Applies `--shape`, `--order`, `--ld` and `--strides`. `own` is the shape that the buffer has
/// without them. `count` is the number of its elements, if that is known, which a size of -1 needs.
Result<Layout> layout_from_flags(const Program& program, const Flags& arguments, const Shape& own,
                                 std::optional<int64_t> count);

}  // namespace tensorpeek
