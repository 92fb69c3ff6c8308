// `tensor watch` sets one ordinary watchpoint, whose condition calls the function in
// watchpoints.py.

#include <fmt/ranges.h>

#include "plugin/gdb/api.h"
#include "plugin/gdb/gdb_debugger.h"
#include "plugin/gdb/parsing.h"

namespace tensorpeek {
namespace {

/// The expression names no variable, so the watchpoint belongs to no frame. GDB's hardware
/// watchpoints pass over an array inside an expression, so scattered cells are listed one by one.
std::string watched_expression(const WatchedMemory& memory) {
  const AddressRange& first = memory.ranges.front();
  const size_t count = first.size() / memory.cell_bytes;
  if (memory.ranges.size() == 1 && count > 1)
    return fmt::format("*({} (*)[{}]) {:#x}", memory.c_type, count, first.begin);
  std::vector<std::string> cells;
  for (const AddressRange& range : memory.ranges) {
    for (Address cell = range.begin; cell < range.end; cell += memory.cell_bytes)
      cells.push_back(fmt::format("*({} *) {:#x}", memory.c_type, cell));
  }
  return cells.size() == 1 ? cells.front() : fmt::format("{{{}}}", fmt::join(cells, ", "));
}

}  // namespace

Result<Watchpoints> GdbControl::add_watchpoints(const WatchedMemory& memory, int key,
                                                const std::string& text) {
  const Py limit = gdb().call("parameter", "max-value-size");
  const size_t size = memory.ranges.front().size();
  if (!limit.is_none() && limit.integer() > 0 && size > limit.number())
    return fail("it spans {} bytes, and GDB's max-value-size is {}", size, limit.number());

  std::optional<ScopedSetting> language;
  if (const std::string now = output_of("show language");
      !has_text(now, "c++\".") && !has_text(now, " c\"."))
    language.emplace("language", "c");
  const auto added = attempt(
      [&] {
        const Py watchpoint =
            gdb().call("Breakpoint", watched_expression(memory), gdb().attr("BP_WATCHPOINT"));
        watchpoint.set("condition",
                       fmt::format("$_tensor_watch({}, {})", string_literal(text, '"', '\\'), key));
        return Watchpoints{{watchpoint.attr("number").integer()},
                           watchpoint.attr("type").compare(Py_EQ, gdb().attr("BP_WATCHPOINT"))};
      },
      PyExc_RuntimeError);
  if (!added) return fail("{}", without_full_stop(added.error().message));
  return added;
}

}  // namespace tensorpeek
