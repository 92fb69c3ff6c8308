#include "plugin/expressions/lexer.h"

#include <algorithm>
#include <array>

#include "formatter/base/text.h"

namespace tensorpeek {
namespace {

constexpr auto long_symbols = std::to_array<std::string_view>(
    {"...", "->", "**", "<<", ">>", "<=", ">=", "==", "!=", "&&", "||"});

bool is_digit(char c) { return c >= '0' && c <= '9'; }

/// The length of `<...>`, where what follows it shows that these are not comparisons.
size_t template_arguments_length(std::string_view text) {
  if (!text.starts_with('<')) return 0;
  int depth = 0;
  for (size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '<') ++depth;
    if (text[at] == '|' || (text[at] == '&' && depth == 1 && text.find('>', at) > at + 2)) return 0;
    if (text[at] != '>' || --depth > 0) continue;
    const std::string_view rest = text.substr(at + 1);
    return rest.starts_with('(') || rest.starts_with("::") ? at + 1 : 0;
  }
  return 0;
}

size_t name_length(std::string_view text, bool has_scopes) {
  for (size_t at = 0;;) {
    const std::string_view rest = text.substr(at);
    size_t length = at > 0 ? template_arguments_length(rest) : 0;
    if (has_scopes && rest.starts_with("::")) length = 2;
    if (!rest.empty() && is_identifier_character(rest[0])) length = 1;
    if (length == 0) return at;
    at += length;
  }
}

size_t number_length(std::string_view text) {
  const bool is_fraction = text[0] == '.' && text.size() > 1 && is_digit(text[1]);
  if (!is_digit(text[0]) && !is_fraction) return 0;
  const bool is_hexadecimal = text.starts_with("0x") || text.starts_with("0X");
  size_t at = 1;
  for (; at < text.size(); ++at) {
    const bool is_exponent_sign = (text[at] == '-' || text[at] == '+') && !is_hexadecimal &&
                                  (text[at - 1] == 'e' || text[at - 1] == 'E');
    if (!is_identifier_character(text[at]) && !is_exponent_sign &&
        (text[at] != '.' || is_hexadecimal))
      break;
  }
  return at;
}

size_t quoted_length(std::string_view text) {
  if (!text.starts_with('"') && !text.starts_with('\'')) return 0;
  for (size_t at = 1; at < text.size(); at += text[at] == '\\' ? 2 : 1) {
    if (text[at] == text[0]) return at + 1;
  }
  return 0;
}

/// The length of the longest file name that the text starts with, or 0.
size_t file_length(std::string_view text, const FileTest& is_file) {
  const std::string_view word = text.substr(0, text.find_first_of(" \t()[],\"'"));
  const size_t first_dot = word.find('.');
  for (size_t end = word.size(); first_dot != npos && end > first_dot + 1; --end) {
    const bool ends_a_word = end == word.size() || !is_identifier_character(word[end]);
    if (ends_a_word && is_file(word.substr(0, end))) return end;
  }
  return 0;
}

Token next_token(std::string_view text, bool expects_operand, bool is_in_subscript,
                 const FileTest& is_file) {
  using Kind = Token::Kind;
  const auto token = [&](Kind kind, size_t length) { return Token{kind, text.substr(0, length)}; };
  if (const size_t length = expects_operand && is_file ? file_length(text, is_file) : 0)
    return token(Kind::file, length);
  if (expects_operand && text[0] == '@')
    return token(Kind::snapshot, 1 + name_length(text.substr(1), false));
  if (const size_t length = number_length(text)) return token(Kind::number, length);
  if (const size_t length = quoted_length(text)) return token(Kind::string, length);
  // In a subscript, `i::2` is a slice.
  if (const size_t length = name_length(text, !is_in_subscript)) return token(Kind::name, length);
  const auto* symbol = std::ranges::find_if(
      long_symbols, [&](std::string_view one) { return text.starts_with(one); });
  const bool is_two_stars = expects_operand && text.starts_with("**");
  return token(Kind::symbol, symbol == long_symbols.end() || is_two_stars ? 1 : symbol->size());
}

}  // namespace

std::vector<Token> tokenize(std::string_view source, const FileTest& is_file) {
  const std::string_view end_of_text = source.substr(source.size());
  std::vector<Token> tokens;
  std::string open_brackets;
  bool expects_operand = true;
  for (source = trim(source); !source.empty();) {
    const Token token = next_token(source, expects_operand, open_brackets.ends_with('['), is_file);
    tokens.push_back(token);
    source.remove_prefix(
        std::min(source.find_first_not_of(" \t\r\n", token.text.size()), source.size()));
    const bool closes = token.is(")") || token.is("]") || token.is("}");
    if (token.is("(") || token.is("[") || token.is("{")) open_brackets += token.text;
    if (closes && !open_brackets.empty()) open_brackets.pop_back();
    expects_operand =
        token.kind == Token::Kind::symbol && !closes && !token.is(".") && !token.is("->");
  }
  tokens.push_back({Token::Kind::end, end_of_text});
  return tokens;
}

}  // namespace tensorpeek
