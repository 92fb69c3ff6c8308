#include <array>

#include "plugin/gdb/contents.h"
#include "plugin/gdb/gdb_debugger.h"
#include "plugin/gdb/native_stack.h"
#include "plugin/gdb/parsing.h"
#include "plugin/gdb/saved.h"
#include "plugin/gdb/types.h"

namespace tensorpeek {
namespace {

struct SavedState {
  bool is_listing = false;
  /// This is the history's length when a print command was last found to name no copy.
  int64_t cleared_history = 0;
  /// Each entry is the hash of the text shown for an address, or nothing if the text has varied.
  std::unordered_map<Address, std::optional<size_t>> text_at;
};

SavedState& saved_state() {
  static SavedState state;
  return state;
}

bool is_aggregate(const Py& value) {
  if (value.is_none()) return false;
  const TypeCode code = code_of(bare_type_of(value));
  return code == TypeCode::structure || code == TypeCode::union_type || code == TypeCode::array;
}

/// Consumes what follows a `$`. Returns the value that it names, or None if that cannot be stale.
Py take_dollar_value(std::string_view& text, int64_t history) {
  const bool is_relative = skip(text, "$");
  const std::string_view name = take_word(text);
  if (!name.empty() && !has_only(name, decimal_digits))
    return gdb().call("convenience_variable", name);
  int64_t number = name.empty() ? int64_t{is_relative} : parse_integer(name).value_or(-1);
  if (is_relative || number == 0) number = history - number;
  return number > 0 && number <= gdb_state().history_at_resume ? gdb().call("history", number)
                                                               : Py::none();
}

std::string list_convenience_variables() {
  const auto reset = [](bool* flag) { *flag = false; };
  const std::unique_ptr<bool, decltype(reset)> is_listing(&saved_state().is_listing, reset);
  *is_listing = true;
  return output_of("show convenience");
}

bool is_in_variable(const Py& value, std::string_view name) {
  const Py copy = gdb().call("convenience_variable", name);
  if (!is_aggregate(copy)) return false;
  const Bytes part = bytes_of(value);
  const Bytes whole = bytes_of(copy);
  return part.empty() || !std::ranges::search(whole, part).empty();
}

bool was_always_shown_as(Address address, std::string_view text) {
  constexpr size_t most_addresses = 10'000;
  auto& text_at = saved_state().text_at;
  if (text_at.size() > most_addresses) text_at.clear();
  const size_t hash = std::hash<std::string_view>()(text);
  const auto [entry, is_new] = text_at.try_emplace(address, hash);
  if (entry->second != hash) entry->second.reset();
  return !is_new && entry->second;
}

/// Returns the expression if the line is a `print` command, or one of its aliases.
std::optional<std::string_view> printed_expression(std::string_view line) {
  constexpr std::array<std::string_view, 7> commands{"p",     "pr",      "pri", "prin",
                                                     "print", "inspect", "call"};
  line.remove_prefix(std::min(line.find_first_not_of(" \t\n\r"), line.size()));
  const bool is_print =
      std::ranges::count(commands, take_word(line)) != 0 && line.find_first_of(" \t/(*") == 0;
  const auto is_plain = [](char c) { return c == '\t' || (c >= ' ' && c <= '~'); };
  return is_print && std::ranges::all_of(line, is_plain) ? std::optional(line) : std::nullopt;
}

/// Whether there is a print command on GDB's own stack, and every such command names a copy.
bool is_printing_a_copy(int64_t history) {
  bool found = false;
  for (const std::string& text : texts_of_callers()) {
    const auto expression = printed_expression(text);
    if (expression && !names_a_copy(*expression, history)) return false;
    found = found || expression;
  }
  return found;
}

}  // namespace

int64_t history_length() { return gdb().call("history_count").integer(); }

bool names_a_copy(std::string_view expression, int64_t history) {
  for (std::string_view rest = expression; skip_past(rest, "$");) {
    const size_t dollar = expression.size() - rest.size() - 1;
    const char before = dollar == 0 ? ' ' : expression[dollar - 1];
    if (before != '$' && !is_identifier_character(before) &&
        is_aggregate(take_dollar_value(rest, history)))
      return true;
  }
  return false;
}

bool is_a_copy(const Py& value) {
  if (code_of(bare_type_of(value)) != TypeCode::structure || !value.attr("address").is_none())
    return false;
  const std::string listing = list_convenience_variables();
  return std::ranges::any_of(split_lines(listing), [&](std::string_view line) {
    const std::string_view name = skip(line, "$") ? take_word(line) : "";
    if (name.empty() || !line.starts_with(" = ") || name == "_siginfo" || name == "_tlb")
      return false;
    // Some variables are computed, and that may fail.
    return attempt([&] { return is_in_variable(value, name); }).value_or(false);
  });
}

bool is_listing_variables() { return saved_state().is_listing; }

// Only the command distinguishes a history value from a variable that it still equals. Finding the
// command takes longer than a print, so it is skipped while the text has not changed.
bool would_misquote_history(Address address, std::string_view text) {
  if (was_always_shown_as(address, text) || gdb_state().history_at_resume == 0) return false;
  const int64_t history = history_length();
  if (history == saved_state().cleared_history) return false;
  if (is_printing_a_copy(history - 1)) return true;
  saved_state().cleared_history = history;
  return false;
}

}  // namespace tensorpeek
