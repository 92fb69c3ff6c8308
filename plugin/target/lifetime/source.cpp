#include "plugin/target/lifetime/source.h"

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <span>
#include <utility>

#include "formatter/base/text.h"
#include "plugin/target/lifetime/tokens.h"

namespace tensorpeek {
namespace {

namespace fs = std::filesystem;
using Tokens = std::span<const Token>;

constexpr uintmax_t largest_source = 16 << 20;

/// Returns the tokens of a file. The last file is cached, as a pane asks once for each variable.
Tokens tokens_in(const std::string& path, const std::string& binary) {
  static std::pair<std::string, fs::file_time_type> version;
  static std::string text;
  static std::vector<Token> tokens;

  std::error_code missing;
  const uintmax_t size = fs::file_size(path, missing);  // fails for a pipe or a device
  if (missing || size > largest_source) return {};
  const std::pair now(path, fs::last_write_time(path, missing));
  if (now.second > fs::last_write_time(binary, missing)) return {};
  if (std::exchange(version, now) != now) {
    text.assign(size, '\0');
    std::ifstream(path, std::ios::binary).read(text.data(), std::ssize(text));
    tokens = tokens_of(text);
  }
  return tokens;
}

bool is_one_of(const Token& token, std::string_view punctuation) {
  return token.text.size() == 1 && punctuation.find(token.text[0]) != std::string_view::npos;
}

bool is_thread_keyword(const Token& token) {
  return token.text == "thread_local" || token.text == "_Thread_local" || token.text == "__thread";
}

/// Returns true if the tokens before a variable's name, on its line, could all belong to its type.
bool is_only_a_type(Tokens before) {
  int depth = 0;
  for (const Token& token : before) {
    if (is_one_of(token, ";{}")) return false;
    depth += is_one_of(token, "(") ? 1 : 0;
    depth -= is_one_of(token, ")") ? 1 : 0;
  }
  return depth == 0;
}

/// Returns the index of the `;` that ends a declaration, or of the `)` in `if (T x = f())`.
std::optional<size_t> end_of_declaration(Tokens after_name) {
  int depth = 0;
  for (size_t i = 0; i < after_name.size(); ++i) {
    const Token& token = after_name[i];
    // It is unknown which branch of a preprocessor conditional was compiled.
    if (is_one_of(token, "#")) break;
    if (depth == 0 && is_one_of(token, ";)}")) return i;
    depth += is_one_of(token, "({") ? 1 : 0;
    depth -= is_one_of(token, ")}") ? 1 : 0;
  }
  return std::nullopt;
}

std::vector<std::vector<std::string>> bounds_in(Tokens after_name, bool is_argument) {
  // The first bound of an argument is ignored, because the array decays to a pointer.
  if (is_argument && !after_name.empty() && after_name[0].text == "[")
    after_name = {std::ranges::find(after_name, "]", &Token::text), after_name.end()};
  std::vector<std::vector<std::string>> names;
  int depth = 0;
  for (const Token& token : after_name) {
    if (depth == 0 && !is_one_of(token, "[])")) break;
    if (is_one_of(token, "[") && depth++ == 0) names.emplace_back();
    depth -= depth > 0 && is_one_of(token, "]") ? 1 : 0;
    const char first = token.text[0];
    if (is_identifier_character(first) && (first < '0' || first > '9'))
      names.back().emplace_back(token.text);
  }
  return names;
}

}  // namespace

std::optional<Statement> statement_of(const Declaration& variable, const std::string& binary) {
  const Tokens tokens = tokens_in(variable.file, binary);
  const auto line = std::ranges::equal_range(tokens, variable.line, {}, &Token::line);
  std::optional<Statement> statement;
  // The name may appear in several statements on the line. The longest of them is the safe choice.
  for (auto name = line.begin(); name != line.end(); ++name) {
    if (name->text != variable.name) continue;
    const Tokens after(name + 1, tokens.end());
    const auto end = end_of_declaration(after);
    if (!end) return std::nullopt;
    const Token& last = after[*end];
    if (!statement) {
      const bool ends_its_line = *end + 1 == after.size() || after[*end + 1].line > last.line;
      statement = {last.line,
                   last.text == ";" && ends_its_line && is_only_a_type({line.begin(), name}),
                   std::any_of(line.begin(), name, is_thread_keyword)};
    }
    statement->last_line = std::max(statement->last_line, last.line);
    if (statement->bounds.empty())
      statement->bounds = bounds_in(after, variable.kind == Declaration::Kind::argument);
  }
  return statement;
}

}  // namespace tensorpeek
