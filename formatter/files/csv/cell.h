// A cell holds a bool, an integer, a real such as `1.5e3`, `1,5` or `nan`, or a complex number such
// as `1+2j` or `(1+2j)`.
#pragma once

#include <optional>

#include "formatter/array/dtype.h"

namespace tensorpeek {

struct CsvNumber {
  /// Only an integer that is too large for an int64 is unsigned.
  DType::Kind kind;
  Element value;
  /// The decimal mark is a point, a comma, or 0 if there is none.
  char mark = 0;
  /// Whether the mark could also separate thousands, as in `1,234`.
  bool may_be_grouped = false;
};

std::optional<CsvNumber> parse_csv_number(std::string_view cell);

}  // namespace tensorpeek
