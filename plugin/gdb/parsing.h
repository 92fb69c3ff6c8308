// Helpers for parsing the output of GDB's commands. Those that take a reference consume its start.
#pragma once

#include <algorithm>
#include <charconv>

#include "formatter/base/text.h"
#include "plugin/target/value.h"

namespace tensorpeek {

inline constexpr std::string_view decimal_digits = "0123456789";

inline std::vector<std::string_view> split_lines(std::string_view text) {
  std::vector<std::string_view> lines;
  while (!text.empty()) {
    lines.push_back(text.substr(0, text.find('\n')));
    text.remove_prefix(std::min(lines.back().size() + 1, text.size()));
  }
  return lines;
}

inline bool has_text(std::string_view text, std::string_view part) {
  return text.find(part) != npos;
}

inline bool has_only(std::string_view text, std::string_view characters) {
  return !text.empty() && text.find_first_not_of(characters) == npos;
}

inline std::string_view without_full_stop(std::string_view text) {
  return text.substr(0, text.find_last_not_of('.') + 1);
}

/// Consumes `prefix` if the text starts with it.
inline bool skip(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

/// Consumes everything up to the end of the first `marker`, if there is one.
inline bool skip_past(std::string_view& text, std::string_view marker) {
  const size_t start = text.find(marker);
  if (start != npos) text.remove_prefix(start + marker.size());
  return start != npos;
}

inline std::string_view take_word(std::string_view& text) {
  const std::string_view word(text.begin(),
                              std::ranges::find_if_not(text, is_identifier_character));
  text.remove_prefix(word.size());
  return word;
}

/// Consumes any white space, and then a number that starts with `0x`.
inline std::optional<Address> take_hex(std::string_view& text) {
  text.remove_prefix(std::min(text.find_first_not_of(" \t"), text.size()));
  if (!skip(text, "0x")) return std::nullopt;
  const std::string_view word = take_word(text);
  Address number = 0;
  const auto parsed = std::from_chars(word.data(), word.data() + word.size(), number, 16);
  return parsed.ec == std::errc() ? std::optional(number) : std::nullopt;
}

/// Consumes two hexadecimal numbers with `separator` between them.
inline std::optional<AddressRange> take_range(std::string_view& text, std::string_view separator) {
  const auto begin = take_hex(text);
  const auto end = begin && skip(text, separator) ? take_hex(text) : std::nullopt;
  return begin && end ? std::optional(AddressRange{*begin, *end}) : std::nullopt;
}

/// Quotes the text, and puts `escape` before each quote and each `escape` in it.
inline std::string string_literal(std::string_view text, char quote, char escape) {
  std::string literal(1, quote);
  for (const char c : text) {
    if (c == quote || c == escape) literal += escape;
    literal += c;
  }
  return literal + quote;
}

}  // namespace tensorpeek
