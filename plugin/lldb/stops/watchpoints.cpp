// Ordinary watchpoints whose callback asks the core whether to stop. LLDB takes such a callback
// only as a line of script.

#include <lldb/API/SBError.h>
#include <lldb/API/SBThread.h>
#include <lldb/API/SBWatchpoint.h>

#include <algorithm>

#include "plugin/lldb/commands.h"
#include "plugin/lldb/state.h"
#include "plugin/lldb/stops/filters.h"

namespace tensorpeek {
namespace {

/// Before 18, a watchpoint is one aligned piece of 1, 2, 4 or 8 bytes.
std::vector<AddressRange> aligned_pieces(const std::vector<AddressRange>& ranges) {
  std::vector<AddressRange> pieces;
  for (const AddressRange& range : ranges) {
    for (Address begin = range.begin; begin < range.end; begin = pieces.back().end) {
      size_t size = 8;
      while (begin % size != 0 || begin + size > range.end) size /= 2;
      pieces.push_back({begin, begin + size});
    }
  }
  return pieces;
}

/// LLDB shows the old and new values in the type of the value that is watched.
lldb::SBValue cells_at(lldb::SBTarget& target, const WatchedMemory& memory,
                       const AddressRange& range) {
  lldb::SBType type = target.FindFirstType(std::string(memory.c_type).c_str());
  if (const size_t count = range.size() / memory.cell_bytes; count > 1)
    type = type.GetArrayType(count);
  return target.CreateValueFromAddress("watched", lldb::SBAddress(range.begin, target), type);
}

/// LLDB silently reuses or replaces a watchpoint that starts at the same address.
Result<void> check_unwatched(lldb::SBTarget& target, const AddressRange& range) {
  for (uint32_t i = 0; i < target.GetNumWatchpoints(); ++i) {
    lldb::SBWatchpoint other = target.GetWatchpointAtIndex(i);
    const Address begin = other.GetWatchAddress();
    if (range.overlaps({begin, begin + other.GetWatchSize()}))
      return fail("watchpoint {} is on some of the same memory: delete it first", other.GetID());
  }
  return {};
}

/// Sets a watchpoint on every range, or on none.
Result<Watchpoints> watch_all(lldb::SBTarget& target, const WatchedMemory& memory,
                              const std::vector<AddressRange>& ranges) {
  Watchpoints added;
  for (const AddressRange& range : ranges) {
    lldb::SBError error;
    lldb::SBWatchpoint watchpoint = cells_at(target, memory, range).Watch(true, false, true, error);
    if (watchpoint.IsValid()) added.numbers.push_back(watchpoint.GetID());
    if (watchpoint.IsValid() && error.Success()) continue;
    for (const int64_t number : added.numbers) target.DeleteWatchpoint(static_cast<int>(number));
    return fail("LLDB could not set it, perhaps as other watchpoints have the debug registers: {}",
                text_of(error.GetCString()));
  }
  return added;
}

}  // namespace

Result<Watchpoints> LldbControl::add_watchpoints(const WatchedMemory& memory, int key,
                                                 const std::string& text) {
  if (!is_python_ready()) return fail("this LLDB has no Python, which a watchpoint's test needs");
  if (!memory.fits_hardware)
    return fail("LLDB watches only what the hardware can, which is four aligned words of 8 bytes");
  for (const AddressRange& range : memory.ranges) TRY(check_unwatched(target_, range));
  auto added = watch_all(target_, memory, memory.ranges);
  if (!added) added = TRY(watch_all(target_, memory, aligned_pieces(memory.ranges)));

  lldb::SBDebugger debugger = target_.GetDebugger();
  const std::string callback = single_quoted(fmt::format(
      "return tensorpeek_lldb.tensor_watch(frame, wp, {}, {})", bytes_literal(text), key));
  for (const int64_t number : added->numbers) {
    run_quietly(debugger,
                fmt::format("watchpoint command add -s python -o {} {}", callback, number));
    note_watchpoint(target_, static_cast<int>(number), key);
  }
  return added;
}

extern "C" [[gnu::visibility("default")]] bool tensorpeek_python_should_stop_at_write(
    const lldb::SBFrame* frame, lldb::SBWatchpoint* watchpoint, int key) {
  const lldb::SBTarget target = frame->GetThread().GetProcess().GetTarget();
  LldbDebugger debugger(target, *frame);
  const auto outcome = entered([&]() -> Result<std::optional<std::string>> {
    const Request request(state_of(target.GetDebugger()).session, debugger.jobs);
    const auto reason = request.reason_to_stop_at_write(key);
    if (!reason || !TRY(passes_filters(*frame, *watchpoint))) return std::nullopt;
    return reason;
  });
  const auto reason = outcome ? *outcome : outcome.error().message;
  if (reason) debugger.jobs.console.announce(*reason + '\n');
  return reason.has_value();
}

}  // namespace tensorpeek
