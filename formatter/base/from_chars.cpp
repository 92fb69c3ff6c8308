#include "formatter/base/from_chars.h"

#include <cerrno>
#include <clocale>
#include <cmath>
#include <cstdlib>
#include <string>

#ifdef __APPLE__
#include <xlocale.h>
#endif

namespace tensorpeek {

std::from_chars_result from_chars_by_strtod(std::string_view text, double& number) {
  // The debugger's locale may have a decimal comma.
  static auto* const plain = newlocale(LC_ALL_MASK, "C", nullptr);
  // Unlike from_chars, strtod takes leading spaces, a plus sign and hexadecimal numbers.
  const bool has_prefix = text.find_first_of("+ \t\n\v\f\r") == 0;
  const bool is_nan = text.find_first_of("nN") == (text.starts_with('-') ? 1 : 0);
  const std::string copy(text.substr(0, is_nan ? text.size() : text.find_first_of("xX")));
  char* end = nullptr;
  errno = 0;
  const double parsed = strtod_l(copy.c_str(), &end, plain);
  if (has_prefix || end == copy.c_str()) return {text.begin(), std::errc::invalid_argument};

  const char* rest = text.data() + (end - copy.c_str());
  // strtod also reports a range error for a subnormal number.
  if (errno == ERANGE && (parsed == 0 || std::isinf(parsed)))
    return {rest, std::errc::result_out_of_range};
  number = parsed;
  return {rest, std::errc()};
}

}  // namespace tensorpeek
