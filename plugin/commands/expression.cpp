#include "plugin/commands/expression.h"

#include <algorithm>

#include "formatter/text.h"

namespace tensorpeek {
namespace {

constexpr size_t npos = std::string_view::npos;

/// The length of the bracketed group that `text` starts with, or npos.
size_t group_length(std::string_view text) {
  if (!text.starts_with('(') && !text.starts_with('[')) return npos;
  const size_t closing = find_unnested(text.substr(1), text.starts_with('(') ? ")" : "]");
  return closing == npos ? npos : closing + 2;
}

}  // namespace

Subscripted split_subscripts(std::string_view expression) {
  expression = trim(expression);
  Subscripted result{expression};
  bool after_group = false;
  for (size_t at = 0; at < expression.size();) {
    const std::string_view rest = expression.substr(at);
    const size_t group = group_length(rest);
    const bool is_name = is_identifier_character(rest[0]) || (at == 0 && rest[0] == '@');
    if (rest[0] == ' ') {
      ++at;
      continue;
    }
    if (rest[0] == '[' && group != npos && at > 0) {
      if (result.subscripts.empty()) result.base = trim(expression.substr(0, at));
      result.subscripts.push_back(rest.substr(1, group - 2));
    } else if (group != npos || (is_name && !after_group) || rest[0] == '.' || rest[0] == ':' ||
               rest.starts_with("->")) {
      result = {expression};
    } else {
      return {expression};
    }
    after_group = group != npos;
    at += after_group ? group : size_t{rest.starts_with("->") ? 2U : 1U};
  }
  return result;
}

Result<Object> evaluate(const Program& program, std::string_view expression) {
  const auto value = program.debugger().evaluate(std::string(expression));
  if (!value) return fail("cannot evaluate '{}': {}", expression, value.error().message);
  return Object(program, *value);
}

Result<int64_t> evaluate_integer(const Program& program, std::string_view expression) {
  if (const auto literal = parse_integer(expression)) return *literal;
  const auto integer = TRY(evaluate(program, expression)).integer();
  if (!integer) return fail("'{}': {}", expression, integer.error().message);
  return integer;
}

Result<std::vector<int64_t>> evaluate_integers(const Program& program, std::string_view list) {
  list = trim(list);
  if (group_length(list) == list.size()) list = list.substr(1, list.size() - 2);
  const bool crossed = !list.starts_with("0x") && !list.starts_with('x') &&
                       list.find_first_not_of("0123456789xX ") == npos;
  auto parts = split_unnested(list, crossed ? "xX" : ",");
  if (parts.back().empty()) parts.pop_back();
  std::vector<int64_t> integers;
  for (const std::string_view part : parts) {
    if (part.empty())
      return fail("'{}' has an empty place: expected integers with commas between", list);
    integers.push_back(TRY(evaluate_integer(program, part)));
  }
  return integers;
}

}  // namespace tensorpeek
