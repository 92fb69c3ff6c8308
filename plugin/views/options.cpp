#include "plugin/views/options.h"

#include "formatter/base/text.h"

namespace tensorpeek {
namespace {

using Words = std::vector<Option::Word>;

constexpr int64_t number(auto enumerator) { return static_cast<int64_t>(enumerator); }

int64_t first_word(const Style& /*style*/) { return 0; }

Words style_words() {
  Words words;
  for (const Style& style : all_styles()) words.push_back({style.name, std::ssize(words)});
  return words;
}

Words boolean_synonyms(int64_t on, int64_t off) {
  return {{"on", on},   {"true", on},   {"yes", on}, {"1", on},
          {"off", off}, {"false", off}, {"no", off}, {"0", off}};
}

Words operator+(Words first, const Words& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

}  // namespace

std::span<const Option> all_options() {
  static const Words endless = {
      {"unlimited", unlimited}, {"inf", unlimited}, {"infinity", unlimited}};
  static const std::vector<Option> options = {
      {"linewidth",
       "Where lines of values wrap; auto is the terminal's width",
       &Options::linewidth,
       [](const Style& style) { return style.defaults.linewidth; },
       {{"columns", 1, unlimited}},
       {{"auto", Options::terminal_linewidth}},
       endless},
      {"precision",
       "Digits after the point; full gives digits that read back exactly",
       &Options::precision,
       [](const Style& style) { return number(style.defaults.precision); },
       {{"digits", 0, max_precision}},
       {{"full", full_precision}}},
      {"threshold",
       "A tensor with more elements than this is summarised",
       &Options::threshold,
       [](const Style& style) { return style.defaults.threshold; },
       {{"elements", 0, unlimited}},
       {{"unlimited", unlimited}},
       endless},
      {"edgeitems",
       "How much a summary shows at each end of an axis",
       &Options::edgeitems,
       [](const Style& style) { return style.defaults.edgeitems; },
       {{"elements", 0, unlimited}}},
      {"sci_mode",
       "Whether floats are in scientific notation",
       &Options::sci_mode,
       [](const Style& style) { return number(style.defaults.sci_mode); },
       {},
       {{"auto", number(SciMode::automatic)},
        {"on", number(SciMode::on)},
        {"off", number(SciMode::off)}},
       boolean_synonyms(number(SciMode::on), number(SciMode::off)) +
           Words{{"none", number(SciMode::automatic)}}},
      {"style",
       "How values are laid out: our own way, or as a library's repr does it",
       &Options::style_index,
       first_word,
       {},
       style_words()},
      {"stats",
       "Whether the full form ends with a line of statistics, for which all elements are read",
       &Options::stats,
       first_word,
       {},
       {{"on", 1}, {"off", 0}},
       boolean_synonyms(1, 0)},
      {"device_reads",
       "When to copy from a GPU; explicit is for the full form, commands and expanded rows",
       &Options::device_reads,
       first_word,
       {},
       {{"explicit", number(DeviceReads::when_explicit)},
        {"always", number(DeviceReads::always)},
        {"never", number(DeviceReads::never)}},
       boolean_synonyms(number(DeviceReads::always), number(DeviceReads::never))},
  };
  return options;
}

PrintOptions Options::for_printing(int terminal_width) const {
  const PrintOptions& defaults = style().defaults;
  int64_t width = linewidth.value_or(defaults.linewidth);
  if (width == terminal_linewidth) width = terminal_width > 0 ? terminal_width : defaults.linewidth;
  return {width, static_cast<int>(precision.value_or(defaults.precision)),
          threshold.value_or(defaults.threshold), edgeitems.value_or(defaults.edgeitems),
          static_cast<SciMode>(sci_mode.value_or(number(defaults.sci_mode)))};
}

std::string Option::accepted() const {
  std::string range;
  std::vector<std::string_view> choices;
  if (numbers) {
    range = fmt::format(
        "a number of {} ({} {})", numbers->unit, numbers->lowest,
        numbers->highest == unlimited ? "or more" : fmt::format("to {}", numbers->highest));
    choices.emplace_back(range);
  }
  for (const Word& word : words) choices.push_back(word.text);
  return alternatives(choices);
}

std::string Option::show(const Options& options) const {
  const int64_t value = (options.*field).value_or(default_in(options.style()));
  for (const Word& word : words + synonyms) {
    if (word.value == value) return std::string(word.text);
  }
  return std::to_string(value);
}

Result<void> Option::set(Options& options, std::string_view text) const {
  const std::string typed = keyword(text);
  if (typed == "default") {
    (options.*field).reset();
    return {};
  }
  for (const Word& word : words + synonyms) {
    if (word.text != typed) continue;
    options.*field = word.value;
    return {};
  }
  const auto value = parse_integer(text);
  if (!numbers || !value || *value < numbers->lowest || *value > numbers->highest) {
    return fail("{} takes {}, found {}", name, accepted(),
                typed.empty() ? "nothing" : fmt::format("'{}'", trim(text)));
  }
  options.*field = value;
  return {};
}

Result<const Option*> find_option(std::string_view name) {
  std::vector<std::string_view> names;
  for (const Option& option : all_options()) {
    if (option.name == keyword(name)) return &option;
    names.push_back(option.name);
  }
  return fail("'{}' is not an option: expected {}", name, alternatives(names));
}

}  // namespace tensorpeek
