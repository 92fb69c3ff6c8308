// These functions handle text that people type and text that the debugged program supplies.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace tensorpeek {

inline constexpr size_t npos = std::string_view::npos;

std::string_view trim(std::string_view text);

/// Returns the form in which names are compared: trimmed, in lower case, and with `-` as `_`.
std::string keyword(std::string_view text);

bool is_identifier_character(char c);

/// Parses the whole text as a decimal or `0x` integer with an optional sign.
std::optional<int64_t> parse_integer(std::string_view text);

/// Parses the whole text as an integer or a floating-point number.
std::optional<double> parse_real(std::string_view text);

/// Finds the first of `characters` that is outside all quotes and brackets, or returns `npos`.
size_t find_unnested(std::string_view text, std::string_view characters);

/// Splits at each of `separators` that is outside all quotes and brackets, and trims the parts.
std::vector<std::string_view> split_unnested(std::string_view text, std::string_view separators);

/// Escapes every byte that is not printable ASCII, so that it cannot steer a terminal.
std::string printable(std::string_view text);

/// Joins the names as `a, b or c`.
std::string alternatives(const std::vector<std::string_view>& names);

}  // namespace tensorpeek
