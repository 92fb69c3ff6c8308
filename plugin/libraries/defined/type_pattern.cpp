#include "plugin/libraries/defined/type_pattern.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "formatter/base/text.h"
#include "plugin/target/type_name.h"

namespace tensorpeek {
namespace {

constexpr std::string_view any_argument = "*";

/// Gives the debuggers' names for the integer types that people write in other ways.
std::string_view built_in_name(std::string_view name) {
  using Names = std::pair<std::string_view, std::string_view>;
  static constexpr auto names = std::to_array<Names>({
      {"int8_t", "signed char"},
      {"int16_t", "short"},
      {"int32_t", "int"},
      {"int64_t", "long"},
      {"uint8_t", "unsigned char"},
      {"uint16_t", "unsigned short"},
      {"uint32_t", "unsigned int"},
      {"uint64_t", "unsigned long"},
      {"size_t", "unsigned long"},
      {"ptrdiff_t", "long"},
      {"unsigned", "unsigned int"},
      {"short int", "short"},
      {"long int", "long"},
      {"long long int", "long long"},
      {"unsigned short int", "unsigned short"},
      {"unsigned long int", "unsigned long"},
      {"unsigned long long int", "unsigned long long"},
  });
  const auto found =
      std::ranges::find(names, name.substr(name.starts_with("std::") ? 5 : 0), &Names::first);
  return found == names.end() ? name : found->second;
}

std::string respelled(std::string_view name) {
  std::vector<std::string> arguments;
  for (const std::string_view argument : template_arguments_of(name))
    arguments.push_back(respelled(argument));
  while (!arguments.empty() && arguments.back() == any_argument) arguments.pop_back();
  if (!name.ends_with('>')) return std::string(built_in_name(name));
  const std::string family(trim(family_of(name)));
  return arguments.empty() ? family : fmt::format("{}<{}>", family, fmt::join(arguments, ", "));
}

std::string without_spaces(std::string text) {
  std::erase(text, ' ');
  return text;
}

struct Comparison {
  bool differs = false;
  int stated_arguments = 0;
  /// These are an argument of the pattern and one of the type, which cannot be compared.
  std::string_view wanted, found;
};

void compare_names(std::string_view pattern, std::string_view name, Comparison& result) {
  // The family of `Outer<int>::Inner` or of `Box<int>*` would lose the arguments.
  const bool is_whole = pattern.find('<') != npos && !pattern.ends_with('>');
  result.differs |= is_whole
                        ? without_spaces(std::string(pattern)) != without_spaces(std::string(name))
                        : without_spaces(family_of(pattern)) != without_spaces(family_of(name));
  const auto wanted = template_arguments_of(pattern);
  const auto found = template_arguments_of(name);
  result.differs |= wanted.size() > found.size();
  for (size_t i = 0; i < wanted.size() && !result.differs; ++i) {
    if (wanted[i] == any_argument) continue;
    ++result.stated_arguments;
    const auto wanted_number = template_constant(pattern, i);
    const auto found_number = template_constant(name, i);
    if (wanted_number && found_number) {
      result.differs = *wanted_number != *found_number;
    } else if (wanted_number || found_number) {
      result.wanted = wanted[i];
      result.found = found[i];
    } else {
      compare_names(wanted[i], found[i], result);
    }
  }
}

}  // namespace

std::optional<std::string> parse_type_pattern(std::string_view text) {
  constexpr size_t longest = 1000;
  text = trim(text);
  for (const std::string_view prefix : {"struct ", "class ", "::"}) {
    if (text.starts_with(prefix)) text.remove_prefix(prefix.size());
  }
  const std::string_view head = trim(text.substr(0, text.find('<')));
  const auto is_allowed = [](char c) { return is_identifier_character(c) || c == ':'; };
  if (head.empty() || !std::ranges::all_of(head, is_allowed)) return std::nullopt;
  if (head == text) return family_of(text);

  // The first bracket must close at the end, and no argument may be left empty.
  if (text.size() > longest || printable(text) != text) return std::nullopt;
  const std::string list = without_spaces(std::string(text.substr(text.find('<'))));
  int depth = 0;
  for (size_t i = 0; i < list.size(); ++i) {
    if (list[i] == '<') ++depth;
    if (list[i] == '>') --depth;
    if ((depth == 0) != (i + 1 == list.size())) return std::nullopt;
  }
  for (const std::string_view gap : {"<,", ",,", ",>"}) {
    if (list.find(gap) != npos) return std::nullopt;
  }
  return respelled(text);
}

int closeness(std::string_view pattern, std::string_view type_name) {
  Comparison result;
  compare_names(pattern, type_name, result);
  return result.differs ? 0 : (2 * result.stated_arguments) + (result.wanted.empty() ? 2 : 1);
}

Result<void> check_comparable(std::string_view pattern, std::string_view type_name) {
  Comparison result;
  compare_names(pattern, type_name, result);
  if (result.wanted.empty()) return {};
  return fail(
      "cannot tell whether {} is {}, as this debugger writes it: add a definition with that",
      printable(result.wanted), printable(result.found));
}

}  // namespace tensorpeek
