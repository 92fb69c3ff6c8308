#include "plugin/target/lifetime/tokens.h"

#include <algorithm>
#include <cctype>
#include <string>

#include "formatter/base/text.h"

namespace tensorpeek {
namespace {

size_t length_through(std::string_view text, std::string_view end, size_t from) {
  const size_t found = text.find(end, from);
  return found == std::string_view::npos ? text.size() : found + end.size();
}

/// A backslash at the end of a line joins it to the next.
size_t logical_line_length(std::string_view text) {
  size_t end = text.find('\n');
  while (end != std::string_view::npos && trim(text.substr(0, end)).ends_with('\\'))
    end = text.find('\n', end + 1);
  return std::min(end, text.size());
}

/// An unterminated quote, as in text under `#if 0`, ends at the end of its line.
size_t literal_length(std::string_view text) {
  for (size_t at = 1; at < text.size(); ++at) {
    if (text[at] == text[0] || text[at] == '\n') return at + 1;
    if (text[at] == '\\') at += text.substr(at + 1).starts_with("\r\n") ? 2 : 1;
  }
  return text.size();
}

/// Returns the length of a name, a number such as `1'000`, or a raw string such as `R"x(...)x"`.
size_t word_length(std::string_view text) {
  const bool is_number = std::isdigit(static_cast<unsigned char>(text[0])) != 0;
  const auto goes_on = [&](char c) {
    return is_identifier_character(c) || (is_number && (c == '\'' || c == '.'));
  };
  const size_t length = std::ranges::find_if_not(text, goes_on) - text.begin();
  if (length > 3 || text[length - 1] != 'R' || !text.substr(length).starts_with('"')) return length;
  const size_t body = length_through(text, "(", length);
  const std::string delimiter(text.substr(length + 1, body - length - 2));
  return length_through(text, ')' + delimiter + '"', body);
}

size_t token_length(std::string_view text) {
  if (text.starts_with("/*")) return length_through(text, "*/", 2);
  if (text.starts_with("//") || text[0] == '#') return logical_line_length(text);
  if (text[0] == '"' || text[0] == '\'') return literal_length(text);
  return is_identifier_character(text[0]) ? word_length(text) : 1;
}

}  // namespace

std::vector<Token> tokens_of(std::string_view source) {
  std::vector<Token> tokens;
  for (int line = 1; !source.empty();) {
    const std::string_view text = source.substr(0, token_length(source));
    const bool is_comment = text.starts_with("//") || text.starts_with("/*");
    if (!is_comment && std::isspace(static_cast<unsigned char>(text[0])) == 0)
      tokens.push_back({text[0] == '#' ? "#" : text, line});
    line += static_cast<int>(std::ranges::count(text, '\n'));
    source.remove_prefix(text.size());
  }
  return tokens;
}

}  // namespace tensorpeek
