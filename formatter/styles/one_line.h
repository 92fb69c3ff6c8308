// The form for panes, backtraces and members: `float32[2, 3] [[0.5, -1.25, 3], [4.1, nan, 6]]`.
#pragma once

#include <string>
#include <string_view>

#include "formatter/array/header.h"
#include "formatter/array/print_options.h"
#include "formatter/array/selection.h"

namespace tensorpeek {

inline constexpr size_t one_line_width = 100;

/// Enough of the tensor to fill a line.
Selection select_for_one_line(const Shape& shape);

/// The values alone, cut with `...` near `width` characters.
std::string one_line_values(const Sample& sample, const PrintOptions& options,
                            size_t width = one_line_width);

std::string one_line(const Header& header, const Sample& sample, const PrintOptions& options);

/// With other text, such as why there are none, in the place of the values.
std::string one_line(const Header& header, std::string_view values);

}  // namespace tensorpeek
