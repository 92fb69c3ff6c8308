#include "plugin/target/lifetime/place.h"

#include <algorithm>
#include <initializer_list>

#include "formatter/base/text.h"

namespace tensorpeek {
namespace {

bool has_any_of(std::string_view operations, std::initializer_list<std::string_view> signs) {
  return std::ranges::any_of(signs, [&](auto sign) { return operations.find(sign) != npos; });
}

bool uses_arm_frame_register(std::string_view operations) {
  return has_any_of(operations, {"DW_OP_breg29 ", "DW_OP_breg31 "});
}

}  // namespace

bool needs_whole_frame(const Place& place, Processor processor) {
  const std::string_view text = place.operations;
  const bool is_arm = processor == Processor::arm64;
  if (!is_arm && has_any_of(text, {"DW_OP_breg6 ", "DW_OP_breg10 ", "DW_OP_breg13 "})) return true;
  const bool uses_register =
      is_arm ? uses_arm_frame_register(text) : has_any_of(text, {"DW_OP_breg7 "});
  return place.may_be_from_clang &&
         (uses_register || has_any_of(text, {"DW_OP_fbreg", "at frame base"}));
}

// LLDB writes `DW_OP_breg19 W19+64`, and GDB `DW_OP_breg19 64 [$x19]`.
std::optional<int64_t> offset_from_spare_register(const Place& place) {
  std::string_view text = place.operations;
  const size_t start = text.find("DW_OP_breg");
  if (start == npos || text.find("DW_OP_") != text.rfind("DW_OP_") || uses_arm_frame_register(text))
    return std::nullopt;
  text = text.substr(start, text.find_first_of("[\n", start) - start);
  const size_t sign = text.find_first_of("+-");
  const size_t number = sign != npos ? sign : text.find(' ');
  return number == npos ? std::nullopt : parse_integer(text.substr(number));
}

}  // namespace tensorpeek
