#include "formatter/files/csv/rows.h"

#include <algorithm>
#include <array>

#include "formatter/base/text.h"

namespace tensorpeek {
namespace {

/// A row that starts with a spreadsheet's error is not a comment, and must not be lost as one.
bool is_csv_comment(std::string_view line) {
  constexpr auto errors = std::to_array<std::string_view>(
      {"#N/A", "#DIV/0!", "#NUM!", "#VALUE!", "#REF!", "#NAME?", "#NULL!"});
  line = trim(line);
  if (line.starts_with("sep=")) return true;  // This is a hint for Excel.
  return line.starts_with('#') &&
         std::ranges::none_of(errors, [&](auto error) { return line.starts_with(error); });
}

size_t find_unquoted(std::string_view line, char separator) {
  bool is_quoted = false;
  for (size_t i = 0; i < line.size(); ++i) {
    if (line[i] == '"') is_quoted = !is_quoted;
    if (!is_quoted && (line[i] == separator || (separator == ' ' && line[i] == '\t'))) return i;
  }
  return npos;
}

}  // namespace

std::optional<std::string_view> CsvLines::next() {
  while (!rest_.empty()) {
    const std::string_view line(
        rest_.begin(), std::ranges::find_if(rest_, [](char c) { return c == '\n' || c == '\r'; }));
    rest_.remove_prefix(line.size());
    if (rest_.starts_with('\r')) rest_.remove_prefix(1);
    if (rest_.starts_with('\n')) rest_.remove_prefix(1);
    ++number_;
    if (!is_csv_comment(line)) return line;
  }
  return std::nullopt;
}

CsvCells::CsvCells(std::string_view line, char separator) : rest_(line), separator_(separator) {}

std::optional<std::string_view> CsvCells::next() {
  if (!rest_) return std::nullopt;
  const std::string_view rest = separator_ == ' ' ? trim(*rest_) : *rest_;
  const size_t end = find_unquoted(rest, separator_);
  rest_ = end == npos ? std::nullopt : std::optional(rest.substr(end + 1));
  const std::string_view cell = trim(rest.substr(0, end));
  const bool is_quoted = cell.size() >= 2 && cell.starts_with('"') && cell.ends_with('"');
  return is_quoted ? trim(cell.substr(1, cell.size() - 2)) : cell;
}

char csv_separator(std::string_view line) {
  line = trim(line);
  // A comma comes after the others because it may be a decimal mark, which no blank follows.
  if (find_unquoted(line, ';') != npos) return ';';
  if (find_unquoted(line, '\t') != npos && line.find(",\t") == npos) return '\t';
  return find_unquoted(line, ',') == npos && find_unquoted(line, ' ') != npos ? ' ' : ',';
}

}  // namespace tensorpeek
