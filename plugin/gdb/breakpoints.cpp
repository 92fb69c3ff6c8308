// `tensor break` sets an ordinary breakpoint, whose condition calls the function in breakpoints.py.
// GDB lists and saves the condition, and so the test with it.

#include "formatter/base/text.h"
#include "plugin/gdb/api.h"
#include "plugin/gdb/gdb_debugger.h"
#include "plugin/gdb/parsing.h"

namespace tensorpeek {
namespace {

/// Returns the `FILE:LINE` of each location, without directories.
std::vector<std::string> source_lines_of(int breakpoint) {
  const std::string listing = output_of(fmt::format("info breakpoints {}", breakpoint));
  std::vector<std::string> lines;
  for (std::string_view line : split_lines(listing)) {
    if (!skip_past(line, " at ")) continue;
    line.remove_prefix(line.rfind('/') + 1);
    const size_t colon = line.rfind(':');
    if (colon == npos) continue;
    const size_t end = std::min(line.find_first_not_of(decimal_digits, colon + 1), line.size());
    if (end > colon + 1) lines.emplace_back(line.substr(0, end));
  }
  return lines;
}

/// GDB disables a pending breakpoint whose condition was set later, so this gives both at once.
Result<Breakpoint> add_pending_breakpoint(const std::string& location, const std::string& test) {
  const bool is_fortran = has_text(keyword(location), ".f");
  const std::string literal =
      is_fortran ? string_literal(test, '\'', '\'') : string_literal(test, '"', '\\');
  output_of(fmt::format("with breakpoint pending on -- break {} if $_tensor_find({})", location,
                        literal));
  const auto all = gdb().call("breakpoints").items();
  if (all.empty() || !all.back().attr("pending").truth())
    return fail("GDB does not take it for a location");
  return Breakpoint{static_cast<int>(all.back().attr("number").integer())};
}

}  // namespace

Result<Breakpoint> GdbControl::add_breakpoint(const std::string& location,
                                              const std::string& test) {
  const auto breakpoint =
      attempt([&] { return gdb().call("Breakpoint", location); }, PyExc_RuntimeError);
  if (!breakpoint) return fail("{}", without_full_stop(breakpoint.error().message));
  if (breakpoint->attr("pending").truth()) {
    breakpoint->call("delete");
    return add_pending_breakpoint(location, test);
  }
  const auto number = static_cast<int>(breakpoint->attr("number").integer());
  const Breakpoint added{number, source_lines_of(number)};
  // GDB parses a condition in the language of the breakpoint's code, so this tries C, then Fortran.
  for (const std::string& literal :
       {string_literal(test, '"', '\\'), string_literal(test, '\'', '\'')}) {
    auto result = attempt([&] {
      breakpoint->set("condition", fmt::format("$_tensor_find({})", literal));
      return added;
    });
    if (result) return result;
  }
  breakpoint->call("delete");
  return fail("GDB takes no condition in the language of that code");
}

}  // namespace tensorpeek
