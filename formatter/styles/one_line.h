// Panes, backtraces and members show a tensor on one line, such as
// `float32[2, 3] [[0.5, -1.25, 3], [4.1, nan, 6]]`.
#pragma once

#include <string>
#include <string_view>

#include "formatter/array/header.h"
#include "formatter/array/print_options.h"
#include "formatter/array/selection.h"

namespace tensorpeek {

inline constexpr size_t one_line_width = 100;

/// Selects enough of the tensor to fill a line.
Selection select_for_one_line(const Shape& shape);

/// Returns the values without a header, cut with `...` near `width` characters.
std::string one_line_values(const Sample& sample, const PrintOptions& options,
                            size_t width = one_line_width);

std::string one_line(const Header& header, const Sample& sample, const PrintOptions& options);

/// Shows other text instead of the values, such as the reason why there are none.
std::string one_line(const Header& header, std::string_view values);

}  // namespace tensorpeek
