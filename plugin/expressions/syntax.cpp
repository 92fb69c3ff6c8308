#include "plugin/expressions/syntax.h"

#include <algorithm>
#include <array>
#include <optional>

#include "formatter/base/text.h"

namespace tensorpeek {
namespace {

constexpr int max_nesting = 64;
constexpr std::string_view value_call = ".value()";

/// Words that take parentheses and are no functions.
constexpr auto keywords = std::to_array<std::string_view>(
    {"alignof", "bool", "char", "const_cast", "decltype", "double", "dynamic_cast", "float", "int",
     "int64_t", "long", "reinterpret_cast", "short", "size_t", "sizeof", "static_cast", "unsigned",
     "void"});

size_t skip_spaces(std::string_view text, size_t at) {
  return std::min(text.find_first_not_of(' ', at), text.size());
}

/// Of `<...>`, where what follows shows that these are no comparisons.
size_t template_arguments_length(std::string_view text) {
  if (!text.starts_with('<')) return 0;
  int depth = 0;
  for (size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '<') ++depth;
    if (text[at] != '>' || --depth > 0) continue;
    const std::string_view rest = text.substr(at + 1);
    return rest.starts_with('(') || rest.starts_with("::") ? at + 1 : 0;
  }
  return 0;
}

/// Of `x`, `$rsi`, `0x10` or `ns::Table<int>::rows`.
size_t name_length(std::string_view text) {
  for (size_t at = 0;;) {
    const std::string_view rest = text.substr(at);
    size_t length = at > 0 ? template_arguments_length(rest) : 0;
    if (rest.starts_with("::")) length = 2;
    if (!rest.empty() && is_identifier_character(rest[0])) length = 1;
    if (length == 0) return at;
    at += length;
  }
}

/// Adds to `path` what follows the first `end` characters of `text`. Gives where that stops.
size_t take_steps(std::string_view text, size_t end, Path& path) {
  while (true) {
    const size_t at = skip_spaces(text, end);
    const std::string_view rest = text.substr(at);
    if (const size_t group = group_length(rest)) {
      end = at + group;
      if (rest[0] == '(') {
        path = {text.substr(0, end)};
      } else {
        path.steps.push_back(
            {Step::Kind::subscript, rest.substr(1, group - 2), text.substr(0, end)});
      }
      continue;
    }
    // On any other type than an optional it is the debugger's, which must not repeat a call.
    if (rest.starts_with(value_call) && !has_call(text.substr(0, at))) {
      end = at + value_call.size();
      path.steps.push_back({Step::Kind::value_call, {}, text.substr(0, end)});
      continue;
    }
    const bool arrow = rest.starts_with("->");
    if (!arrow && !rest.starts_with('.')) return end;
    const size_t start = skip_spaces(text, at + (arrow ? 2 : 1));
    const std::string_view name = text.substr(start, name_length(text.substr(start)));
    if (name.empty() || (name[0] >= '0' && name[0] <= '9')) return end;
    end = start + name.size();
    path.steps.push_back({arrow ? Step::Kind::arrow : Step::Kind::dot, name, text.substr(0, end)});
  }
}

/// Nothing where an operator binds last that is none of the steps.
std::optional<Path> parse_unary(std::string_view text, int depth) {
  text = trim(text);
  if (text.empty() || depth > max_nesting) return std::nullopt;
  if (text[0] == '*' || text[0] == '&') {
    auto path = parse_unary(text.substr(1), depth + 1);
    if (!path) return path;
    // A host gives the value of a variable that is a number or pointer, and not its address.
    if (text[0] == '&' && path->steps.empty()) return Path{text};
    path->steps.push_back({text[0] == '*' ? Step::Kind::star : Step::Kind::address, {}, text});
    return path;
  }

  const size_t length = text[0] == '(' ? group_length(text) : name_length(text);
  if (length == 0) return std::nullopt;
  Path path{text.substr(0, length)};
  if (text[0] == '(') {
    const bool is_cast = trim(text.substr(length)).starts_with('(') && !text.starts_with("(*");
    if (is_cast) return std::nullopt;
    if (auto inner = parse_unary(text.substr(1, length - 2), depth + 1)) path = *std::move(inner);
  }
  return take_steps(text, length, path) == text.size() ? std::optional(path) : std::nullopt;
}

}  // namespace

size_t quoted_length(std::string_view text) {
  if (!text.starts_with('"') && !text.starts_with('\'')) return 0;
  for (size_t at = 1; at < text.size(); at += text[at] == '\\' ? 2 : 1) {
    if (text[at] == text[0]) return at + 1;
  }
  return 0;
}

size_t group_length(std::string_view text) {
  if (!text.starts_with('(') && !text.starts_with('[')) return 0;
  const size_t closing = find_unnested(text.substr(1), text.starts_with('(') ? ")" : "]");
  return closing == npos ? 0 : closing + 2;
}

Path parse_path(std::string_view expression) {
  return parse_unary(expression, 0).value_or(Path{trim(expression)});
}

size_t postfix_length(std::string_view text) {
  Path unused;
  const size_t name = name_length(text);
  return name == 0 ? 0 : take_steps(text, name, unused);
}

bool has_call(std::string_view expression) {
  for (size_t at = 0; at < expression.size();) {
    const std::string_view rest = expression.substr(at);
    const std::string_view name = rest.substr(0, name_length(rest));
    // What is called is a name, `table[i]` or `(*pointer)`.
    size_t callee = rest[0] == ']' ? 1 : name.size();
    if (rest.starts_with("(*")) callee = group_length(rest);
    const std::string_view after = trim(rest.substr(callee));
    const bool is_type = after.starts_with("(*)") || rest.starts_with("(*)");
    if (callee > 0 && after.starts_with('(') && !is_type &&
        std::ranges::count(keywords, name.substr(0, name.find('<'))) == 0) {
      return true;
    }
    at += std::max({name.size(), quoted_length(rest), size_t{1}});
  }
  return false;
}

}  // namespace tensorpeek
