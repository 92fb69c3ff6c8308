// Parses the names of types. Before LLDB 20, the name is the only source of a template's constant
// arguments.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>
#include <vector>

#include "formatter/base/error.h"

namespace tensorpeek {

/// Debuggers do not say which namespaces are inline, so these prefixes identify them. Examples are
/// `std::__1::`, `thrust::THRUST_300001_SM_900_NS::` and `thrust::_V_300200_NS::`.
inline constexpr std::array inline_namespace_prefixes = {"__", "THRUST_", "_V_"};

/// Turns `std::__1::optional<std::__1::string>` into `std::optional<std::string>`.
std::string without_inline_namespaces(std::string_view type_name);

/// Returns the name without template arguments and inline namespaces, such as `std::vector`.
std::string family_of(std::string_view type_name);

/// Returns the template arguments at the end of the name, each without `const` and `&`.
std::vector<std::string_view> template_arguments_of(std::string_view type_name);

/// Returns one of those arguments, or an empty string if the index is out of range.
std::string_view template_argument_of(std::string_view type_name, size_t index);

/// Parses a constant argument, such as `-1`, `3UL`, `true` or `(Order)1`. SIZE_MAX becomes -1.
Result<int64_t> template_constant(std::string_view type_name, size_t index);

/// Parses each argument from `first` on as a constant.
Result<std::vector<int64_t>> template_constants(std::string_view type_name, size_t first = 0);

}  // namespace tensorpeek
