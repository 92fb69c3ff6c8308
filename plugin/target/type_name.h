// Taking apart the name of a type. LLDB before 20 gives no other way to its template constants.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>
#include <vector>

#include "formatter/base/error.h"

namespace tensorpeek {

/// How the names of inline namespaces start, as in `std::__1::`,
/// `thrust::THRUST_300001_SM_900_NS::` and `thrust::_V_300200_NS::`. Debuggers do not say which
/// namespaces are inline.
inline constexpr std::array inline_namespace_prefixes = {"__", "THRUST_", "_V_"};

/// The name without template arguments and inline namespaces, such as `std::vector`.
std::string family_of(std::string_view type_name);

/// The arguments that the name ends with, each without `const` and `&`.
std::vector<std::string_view> template_arguments_of(std::string_view type_name);

/// One of them, or empty.
std::string_view template_argument_of(std::string_view type_name, size_t index);

/// An argument that is a constant: `-1`, `3UL`, `true`, `(Order)1`. The largest `size_t` is -1.
Result<int64_t> template_constant(std::string_view type_name, size_t index);

/// Each argument from `first` on, as a constant.
Result<std::vector<int64_t>> template_constants(std::string_view type_name, size_t first = 0);

}  // namespace tensorpeek
