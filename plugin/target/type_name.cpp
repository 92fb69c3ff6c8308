#include "plugin/target/type_name.h"

#include <algorithm>

#include "formatter/base/text.h"

namespace tensorpeek {
namespace {

// LLDB writes `const T &`, and GDB `T const&`.
std::string_view unqualified(std::string_view name) {
  name = trim(name.substr(0, name.find_last_not_of("& ") + 1));
  if (name.starts_with("const ")) name.remove_prefix(6);
  if (name.ends_with(" const")) name.remove_suffix(6);
  return name;
}

bool is_inline_namespace(std::string_view name) {
  return std::ranges::any_of(inline_namespace_prefixes,
                             [&](std::string_view prefix) { return name.starts_with(prefix); });
}

}  // namespace

std::string without_inline_namespaces(std::string_view type_name) {
  std::string name;
  for (size_t colons = 0; (colons = type_name.find("::")) != npos;) {
    const std::string_view scope = type_name.substr(0, colons);
    const bool is_inline = !name.empty() && is_inline_namespace(scope) &&
                           std::ranges::all_of(scope, is_identifier_character);
    if (!is_inline) name.append(scope).append("::");
    type_name.remove_prefix(colons + 2);
  }
  return name.append(type_name);
}

std::string family_of(std::string_view type_name) {
  std::string family;
  int depth = 0;
  for (const char c : type_name) {
    if (c == '<') ++depth;
    if (depth == 0) family += c;
    if (c == '>') --depth;
  }
  return without_inline_namespaces(family);
}

std::vector<std::string_view> template_arguments_of(std::string_view type_name) {
  std::vector<std::string_view> arguments;
  if (!type_name.ends_with('>')) return arguments;
  int depth = 0;
  size_t end = type_name.size() - 1;
  for (size_t at = end; depth >= 0 && at-- > 0;) {
    const char c = type_name[at];
    if (c == '>' || c == ')') ++depth;
    if (c == '<' || c == '(') --depth;
    if (depth < 0 || (depth == 0 && c == ',')) {
      const std::string_view argument = unqualified(type_name.substr(at + 1, end - at - 1));
      if (!argument.empty()) arguments.push_back(argument);
      end = at;
    }
  }
  std::ranges::reverse(arguments);
  return arguments;
}

std::string_view template_argument_of(std::string_view type_name, size_t index) {
  const auto arguments = template_arguments_of(type_name);
  return index < arguments.size() ? arguments[index] : std::string_view();
}

Result<int64_t> template_constant(std::string_view type_name, size_t index) {
  std::string_view text = template_argument_of(type_name, index);
  if (text == "true" || text == "false") return text == "true" ? 1 : 0;
  if (text.starts_with('(')) text.remove_prefix(text.rfind(')') + 1);
  text = text.substr(0, text.find_last_not_of("uUlL") + 1);
  if (text == "18446744073709551615") return -1;
  if (const auto constant = parse_integer(text)) return *constant;
  return fail("expected an integer as template argument {} of {}", index, printable(type_name));
}

Result<std::vector<int64_t>> template_constants(std::string_view type_name, size_t first) {
  std::vector<int64_t> constants;
  for (size_t i = first, count = template_arguments_of(type_name).size(); i < count; ++i)
    constants.push_back(TRY(template_constant(type_name, i)));
  return constants;
}

}  // namespace tensorpeek
