// Small helpers for text that people type and text that the debugged program supplies.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace tensorpeek {

std::string_view trim(std::string_view text);

/// Trimmed, in lower case, and with `-` as `_`: the form in which names are compared.
std::string keyword(std::string_view text);

bool is_identifier_character(char c);

/// A decimal or `0x` integer with an optional sign, and nothing else.
std::optional<int64_t> parse_integer(std::string_view text);

/// An integer or a floating-point number, and nothing else.
std::optional<long double> parse_real(std::string_view text);

/// The first of `characters` that is outside all quotes and brackets, or `npos`.
size_t find_unnested(std::string_view text, std::string_view characters);

/// Splits at each of `separators` that is outside all quotes and brackets, and trims the parts.
std::vector<std::string_view> split_unnested(std::string_view text, std::string_view separators);

/// Escapes every byte that is not printable ASCII, so that it cannot steer a terminal.
std::string printable(std::string_view text);

/// `a, b or c`.
std::string alternatives(const std::vector<std::string_view>& names);

}  // namespace tensorpeek
