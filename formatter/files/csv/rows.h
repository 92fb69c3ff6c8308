// A CSV file has a row on each line. A cell may be in double quotes, which hide its separators.
#pragma once

#include <optional>
#include <string_view>

namespace tensorpeek {

/// Gives the lines that are not comments, whichever of CR, LF or CRLF ends them.
class CsvLines {
 public:
  explicit CsvLines(std::string_view text) : rest_(text) {}

  std::optional<std::string_view> next();
  /// The number of the last line that was given, from 1.
  int64_t number() const { return number_; }

 private:
  std::string_view rest_;
  int64_t number_ = 0;
};

/// Gives the cells of a line, without their quotes and the blanks around them.
class CsvCells {
 public:
  /// A space as the separator stands for any run of blanks.
  CsvCells(std::string_view line, char separator);

  std::optional<std::string_view> next();

 private:
  std::optional<std::string_view> rest_;
  char separator_;
};

/// Returns the separator of a line of numbers. A line with only one has a comma.
char csv_separator(std::string_view line);

}  // namespace tensorpeek
