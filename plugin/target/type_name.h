// Template arguments, from the name of a type: LLDB before 20 gives no other way to the constants.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "formatter/base/error.h"

namespace tensorpeek {

/// The arguments that the name ends with, each without `const` and `&`.
std::vector<std::string_view> template_arguments_of(std::string_view type_name);

/// One of them, or empty.
std::string_view template_argument_of(std::string_view type_name, size_t index);

/// An argument that is a constant: `-1`, `3UL`, `true`, `(Order)1`. The largest `size_t` is -1.
Result<int64_t> template_constant(std::string_view type_name, size_t index);

/// Each argument from `first` on, as a constant.
Result<std::vector<int64_t>> template_constants(std::string_view type_name, size_t first = 0);

}  // namespace tensorpeek
