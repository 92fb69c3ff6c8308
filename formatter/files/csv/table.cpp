#include "formatter/files/csv/table.h"

#include <algorithm>
#include <array>
#include <cstring>

#include "formatter/base/text.h"
#include "formatter/files/csv/cell.h"
#include "formatter/files/csv/rows.h"

namespace tensorpeek {
namespace {

bool is_blank_row(std::string_view line) { return line.find_first_not_of(' ') == npos; }

/// Whether the cell is a word, and not a damaged or missing number.
bool is_column_name(std::string_view cell) {
  constexpr auto missing = std::to_array<std::string_view>({"na", "n/a", "null", "none"});
  return cell.find_first_of("0123456789+-.#") != 0 && !cell.empty() &&
         std::ranges::count(missing, keyword(cell)) == 0;
}

/// Returns the number as a real, or nothing if it is an integer that would be rounded.
std::optional<double> exact_real(const CsvNumber& number) {
  if (number.kind >= DType::Kind::real) return number.value.real;
  const bool is_negative = number.kind == DType::Kind::signed_integer && number.value.integer < 0;
  const uint64_t magnitude = is_negative ? -number.value.natural : number.value.natural;
  if (64 - std::countl_zero(magnitude) - std::countr_zero(magnitude) > 53) return std::nullopt;
  return is_negative ? -static_cast<double>(magnitude) : static_cast<double>(magnitude);
}

class CsvTable {
 public:
  CsvTable(std::string name, std::string_view text) : name_(std::move(name)), body_(text) {}

  Result<FileTensor> read() {
    TRY(read_first_rows());
    TRY(for_each_number(
        [this](const Cell& cell, const CsvNumber& number) { return survey(cell, number); }));
    if (count_ == 0) return fail("{} has no rows of numbers: expected at least one", name_);
    TRY(check_unambiguous());
    const DType& type =
        kind_ == Kind::boolean ? dtype("bool") : *dtype_of(kind_, kind_ == Kind::complex ? 16 : 8);
    TRY(check_room_to_read(name_, count_ * type.block_bytes));
    std::string bytes;
    bytes.reserve(count_ * type.block_bytes);
    TRY(for_each_number([&](const Cell& cell, const CsvNumber& number) -> Result<void> {
      const Element element = TRY(convert(cell, number));
      bytes.append(reinterpret_cast<const char*>(&element), type.block_bytes);
      return {};
    }));
    return stored_tensor(
        InputFile::in_memory(name_, std::move(bytes)), type,
        Layout::row_major(columns_ == 1 ? Shape{count_} : Shape{count_ / columns_, columns_}));
  }

 private:
  using Kind = DType::Kind;
  struct Cell {
    std::string_view text;
    int64_t line, column;
  };
  using Visitor = std::function<Result<void>(const Cell& cell, const CsvNumber& number)>;

  Failure refuse(const Cell& cell, std::string_view expected, std::string_view advice) const {
    return fail("{}, line {}, column {}: expected {}, found {}; {}", name_, cell.line, cell.column,
                expected, cell.text.empty() ? "an empty cell" : excerpt(cell.text), advice);
  }

  static std::string_view next_row(CsvLines& lines) {
    auto line = lines.next();
    while (line && is_blank_row(*line)) line = lines.next();
    return line.value_or("");
  }

  /// Finds the separator and the number of columns, and passes over a header.
  Result<void> read_first_rows() {
    CsvLines lines = body_;
    const std::string_view first = next_row(lines);
    const CsvLines after_first = lines;
    // A header may have any characters, so the second row is the better guide.
    const std::string_view second = next_row(lines);
    separator_ = csv_separator(second.empty() ? first : second);
    bool has_name = false, has_number = false;
    CsvCells cells(first, separator_);
    for (; const auto cell = cells.next(); ++columns_) {
      has_name = has_name || is_column_name(*cell);
      has_number = has_number || parse_csv_number(*cell);
    }
    if (CsvCells(first, separator_).next() == "" && columns_ > 1 && has_name) {
      return refuse({"", after_first.number(), 1}, "a name",
                    "if this column is pandas' index, save with index=False");
    }
    has_header_ = has_name && !has_number;
    if (has_header_) body_ = after_first;
    return {};
  }

  Result<void> for_each_number(const Visitor& visit) const {
    CsvLines lines = body_;
    bool has_started = has_header_;
    std::optional<Cell> gap;
    while (const auto line = lines.next()) {
      if (is_blank_row(*line)) {
        // Within a single column, this is a missing value.
        if (has_started && !gap && columns_ == 1) gap = Cell{"", lines.number(), 1};
        continue;
      }
      if (gap) return refuse(*gap, "a number", "write nan for a missing value");
      has_started = true;
      TRY(visit_row(*line, lines.number(), visit));
    }
    return {};
  }

  Result<void> visit_row(std::string_view line, int64_t line_number, const Visitor& visit) const {
    CsvCells cells(line, separator_);
    Cell cell{"", line_number, 0};
    while (const auto text = cells.next()) {
      cell = {*text, line_number, cell.column + 1};
      const auto number = parse_csv_number(*text);
      if (!number) {
        return refuse(
            cell, "a number",
            "write nan for a missing value, leave out columns of text, and start a title with #");
      }
      TRY(visit(cell, *number));
    }
    if (cell.column == columns_) return {};
    return fail(
        "{}, line {}: expected {} cells, as in the first row, found {}; make the rows equally "
        "long, and start a title with #",
        name_, line_number, columns_, cell.column);
  }

  Result<void> survey(const Cell& cell, const CsvNumber& number) {
    if (count_ == 0) first_ = cell;
    if (count_ > 0 && (number.kind == Kind::boolean) != (kind_ == Kind::boolean))
      return refuse(cell, "only numbers or only bools", "write bools as 0 and 1");
    kind_ = std::max(kind_, number.kind);
    if (number.mark != 0) {
      if (mark_ != 0 && mark_ != number.mark)
        return refuse(cell, fmt::format("the decimal mark '{}'", mark_),
                      "use one decimal mark, and none between thousands");
      if (mark_ == 0) grouped_ = cell;
      if (!number.may_be_grouped) grouped_.reset();
      mark_ = number.mark;
    }
    // pandas names its columns 0, 1, 2, and never writes a real as an integer.
    const bool is_label = number.kind == Kind::signed_integer && number.value.integer == count_;
    may_have_labels_ &= count_ < columns_ ? is_label : number.kind == Kind::real;
    if (!fraction_ && cell.column == 2 && cell.text.size() > 1 && cell.text.starts_with('0'))
      fraction_ = cell;
    ++count_;
    return {};
  }

  Result<void> check_unambiguous() const {
    if (grouped_ && mark_ != (separator_ == ';' ? ',' : '.')) {
      return refuse(*grouped_, "a mark that cannot also separate thousands",
                    "save with decimal points and commas between cells");
    }
    if (has_header_) return {};
    if (fraction_ && separator_ == ',' && columns_ == 2 && kind_ == Kind::signed_integer) {
      return refuse(*fraction_, "an integer that cannot also follow a decimal comma",
                    "save with decimal points, and without leading zeros");
    }
    if (may_have_labels_ && columns_ > 1 && count_ > columns_) {
      return refuse(first_, "a row that cannot also be pandas' header of 0, 1, ...",
                    "start the line with # if it is a header, or else write 0.0");
    }
    return {};
  }

  Result<Element> convert(const Cell& cell, const CsvNumber& number) const {
    if (kind_ >= Kind::real) {
      if (const auto real = exact_real(number))
        return Element{.real = *real, .imag = number.value.imag};
    } else if (kind_ == number.kind || number.value.integer >= 0) {
      return number.value;
    }
    return refuse(cell, "a number that one dtype holds exactly with all the others",
                  "save its column by itself");
  }

  std::string name_;
  CsvLines body_;
  char separator_ = ',';
  int64_t columns_ = 0;
  bool has_header_ = false;

  // The first pass finds these.
  int64_t count_ = 0;
  Kind kind_ = Kind::boolean;
  char mark_ = 0;
  Cell first_{};
  bool may_have_labels_ = true;
  /// This is the first cell with a mark, as long as every mark could separate thousands.
  std::optional<Cell> grouped_;
  /// This is a cell such as the `05` of `1,05`.
  std::optional<Cell> fraction_;
};

Result<FileTensor> read_csv(const InputFile& file) {
  constexpr int64_t largest = int64_t{256} << 20;
  if (file.size() > largest) {
    return fail("{} has {} bytes: expected at most 256 MiB of CSV; save it as .npy", file.name(),
                file.size());
  }
  const std::string contents = TRY(file.text(0, file.size()));
  if (std::ranges::count(contents, '\0') != 0)
    return wrong_format(file, "a CSV file", "text in UTF-8", "save it as CSV in that encoding");
  constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";
  std::string_view text = contents;
  if (text.starts_with(byte_order_mark)) text.remove_prefix(byte_order_mark.size());
  return CsvTable(file.name(), text).read();
}

}  // namespace

Result<FileEntries> list_csv(const InputFile& file) {
  return FileEntries{{{}, [file] { return read_csv(file); }}};
}

}  // namespace tensorpeek
