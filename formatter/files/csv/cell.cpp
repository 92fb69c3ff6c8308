#include "formatter/files/csv/cell.h"

#include <algorithm>

#include "formatter/base/from_chars.h"
#include "formatter/base/text.h"

namespace tensorpeek {
namespace {

template <class T>
std::optional<T> parse_whole(std::string_view text) {
  // NumPy has written a negative imaginary part as `+-1j`.
  if (text.starts_with('+')) text.remove_prefix(1);
  T number{};
  const auto [end, error] = from_chars(text, number);
  return error == std::errc() && end == text.end() ? std::optional(number) : std::nullopt;
}

std::optional<CsvNumber> parse_csv_complex(std::string_view text) {
  if (text.starts_with('(') && text.ends_with(')')) text = text.substr(1, text.size() - 2);
  if (!text.ends_with('j')) return std::nullopt;
  text.remove_suffix(1);
  double real = 0;
  const auto [end, error] = from_chars(text, real);
  if (error != std::errc()) return std::nullopt;
  if (end == text.end()) return CsvNumber{DType::Kind::complex, {.real = 0, .imag = real}};
  const auto imag = parse_whole<double>({end, text.end()});
  if (!imag || (*end != '+' && *end != '-')) return std::nullopt;
  return CsvNumber{DType::Kind::complex, {.real = real, .imag = *imag}};
}

bool looks_grouped(std::string_view text, size_t mark) {
  const size_t start = text.find_first_not_of("+-");
  return mark > start && mark - start <= 3 && text[start] != '0' && text.size() == mark + 4 &&
         text.find_first_not_of("0123456789", mark + 1) == npos;
}

std::optional<CsvNumber> parse_csv_real(std::string_view text) {
  const auto is_mark = [](char c) { return c == '.' || c == ','; };
  const size_t at = std::ranges::find_if(text, is_mark) - text.begin();
  const char mark = at < text.size() ? text[at] : '\0';
  const auto real = mark == ',' ? parse_whole<double>(std::string(text).replace(at, 1, "."))
                                : parse_whole<double>(text);
  if (!real) return std::nullopt;
  return CsvNumber{DType::Kind::real, {.real = *real}, mark, looks_grouped(text, at)};
}

}  // namespace

std::optional<CsvNumber> parse_csv_number(std::string_view cell) {
  constexpr size_t longest = 1100;  // A double has at most 1074 decimal places.
  if (cell.size() > longest) return std::nullopt;
  // Only a real can be a negative zero.
  if (const auto integer = parse_whole<int64_t>(cell); integer && cell != "-0")
    return CsvNumber{DType::Kind::signed_integer, {.integer = *integer}};
  if (const auto natural = parse_whole<uint64_t>(cell))
    return CsvNumber{DType::Kind::unsigned_integer, {.natural = *natural}};
  if (const auto real = parse_csv_real(cell)) return real;
  if (const auto complex = parse_csv_complex(cell)) return complex;
  const std::string word = keyword(cell);
  if (word != "true" && word != "false") return std::nullopt;
  return CsvNumber{DType::Kind::boolean, {.natural = word == "true" ? 1U : 0U}};
}

}  // namespace tensorpeek
