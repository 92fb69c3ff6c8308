// Parses numbers as std::from_chars does. Apple's library takes a double only from macOS 26 on.
#pragma once

#include <charconv>
#include <concepts>
#include <string_view>

namespace tensorpeek {

/// Does the work of std::from_chars with the C library.
std::from_chars_result from_chars_by_strtod(std::string_view text, double& number);

/// Parses the decimal number at the start of the text.
template <class Number>
std::from_chars_result from_chars(std::string_view text, Number& number) {
#ifndef __cpp_lib_to_chars
  if constexpr (std::floating_point<Number>)
    return from_chars_by_strtod(text, number);
  else
#endif
    return std::from_chars(text.data(), text.data() + text.size(), number);
}

}  // namespace tensorpeek
