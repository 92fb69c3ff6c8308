#include "plugin/commands/arguments.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <deque>

#include "formatter/base/text.h"

namespace tensorpeek {
namespace {

std::deque<std::string> split_words(std::string_view line) {
  std::deque<std::string> words;
  for (const std::string_view word : split_unnested(line, " \t\r\n")) {
    if (word.empty()) continue;
    // `--shape 3, 4` has one value.
    if (!words.empty() && (words.back().ends_with(',') || word.starts_with(','))) {
      words.back().append(" ").append(word);
    } else {
      words.emplace_back(word);
    }
  }
  return words;
}

std::string take(std::deque<std::string>& words) {
  std::string word = std::move(words.front());
  words.pop_front();
  return word;
}

Failure unknown_flag(std::string_view name, std::span<const Flag> flags,
                     std::span<const Option* const> options) {
  std::vector<std::string> known;
  for (const Flag& flag : flags) known.push_back(fmt::format("--{}", flag.name));
  for (const Option* option : options) known.push_back(fmt::format("--{}", option->name));
  return fail("--{} is not a flag of this command: expected {}", name,
              known.empty() ? "none" : alternatives({known.begin(), known.end()}));
}

Result<void> set_flag(Arguments& arguments, const Flag& flag, const std::string& value) {
  if (flag.value.empty() && !value.empty())
    return fail("--{} takes no value, found '{}'", flag.name, value);
  if (!flag.value.empty() && value.empty())
    return fail("--{} takes {}, found nothing", flag.name, flag.value);
  const std::string& first = arguments.flags.emplace(flag.name, value).first->second;
  if (first == value) return {};
  return fail("--{} is given twice, as '{}' and '{}': one value serves the whole command",
              flag.name, first, value);
}

}  // namespace

Result<double> tolerance_flag(const Arguments& arguments, std::string_view name, double usual) {
  const auto text = arguments.flag(name);
  if (!text) return usual;
  const auto number = parse_real(*text);
  if (!number || *number < 0 || !std::isfinite(*number))
    return fail("--{} takes a number that is 0 or more, found '{}'", name, *text);
  return *number;
}

std::string unquoted(std::string word) {
  const bool is_quoted = word.size() > 1 && (word.front() == '"' || word.front() == '\'') &&
                         word.back() == word.front();
  return is_quoted ? word.substr(1, word.size() - 2) : word;
}

std::string Arguments::joined() const { return fmt::to_string(fmt::join(words, " ")); }

Result<std::pair<std::string, std::string>> Arguments::tensor_and(std::string_view last) const {
  // A comma may come between the two, and has then joined them into one word.
  const std::string line = joined();
  const std::string_view last_word = split_unnested(line, " ").back();
  std::string_view expression =
      trim(std::string_view(line).substr(0, line.size() - last_word.size()));
  if (expression.ends_with(',')) expression.remove_suffix(1);
  if (expression.empty())
    return fail("expected a tensor and {}, found {}", last,
                words.empty() ? "nothing" : fmt::format("only '{}'", line));
  return std::pair(std::string(expression), unquoted(std::string(last_word)));
}

Result<Arguments> parse_arguments(std::string_view line, std::span<const Flag> flags,
                                  std::span<const Option* const> call_options,
                                  const Options& options) {
  Arguments arguments;
  arguments.options = options;
  auto words = split_words(line);
  std::vector<std::string> typed(words.begin(), words.end());
  while (!words.empty()) {
    const std::string word = take(words);
    const bool dashed = word.starts_with("--");
    const size_t equals = word.find('=');
    const std::string name = word.substr(0, equals).substr(dashed ? 2 : 0);
    const Option* option = call_options.empty() ? nullptr : find_option(name).value_or(nullptr);
    // `precision=2` sets an option, and `threshold==0` is a condition on a variable.
    const bool assigns = equals != std::string::npos && !word.substr(equals).starts_with("==");
    if (!dashed && (option == nullptr || !assigns)) {
      if (arguments.words.empty()) typed.erase(typed.end() - std::ssize(words) - 1);
      arguments.words.push_back(word);
      continue;
    }

    const auto flag = std::ranges::find(flags, keyword(name),
                                        [](const Flag& known) { return keyword(known.name); });
    if (flag == flags.end() && std::ranges::count(call_options, option) == 0)
      return unknown_flag(name, flags, call_options);
    const bool takes_value = flag == flags.end() || !flag->value.empty();
    std::string value;
    if (equals != std::string::npos) {
      value = unquoted(word.substr(equals + 1));
    } else if (takes_value && !words.empty() && !words.front().starts_with("--")) {
      value = unquoted(take(words));
    }
    if (flag == flags.end()) TRY(option->set(arguments.options, value));
    TRY(set_flag(arguments, flag == flags.end() ? Flag{option->name, "VALUE", ""} : *flag, value));
  }
  arguments.line_without_first_word = fmt::to_string(fmt::join(typed, " "));
  return arguments;
}

}  // namespace tensorpeek
