// Ordinary breakpoints whose callback asks the core whether to stop.

#include <lldb/API/SBAddress.h>
#include <lldb/API/SBBreakpoint.h>
#include <lldb/API/SBBreakpointLocation.h>
#include <lldb/API/SBThread.h>

#include <memory>

#include "plugin/lldb/state.h"

namespace tensorpeek {
namespace {

/// LLDB never says that it is done with a callback's data, so the tests last as long as it does.
StopTest* keep(StopTest test) {
  static auto& tests = *new std::vector<std::unique_ptr<StopTest>>;
  return tests.emplace_back(std::make_unique<StopTest>(std::move(test))).get();
}

bool should_stop(void* test, lldb::SBProcess& process, lldb::SBThread& thread,
                 lldb::SBBreakpointLocation& /*location*/) {
  LldbDebugger debugger(process.GetTarget(), thread.GetFrameAtIndex(0));
  const auto outcome = entered([&]() -> Result<std::optional<std::string>> {
    return (*static_cast<StopTest*>(test))(debugger);
  });
  const auto reason = outcome ? *outcome : outcome.error().message;
  // At a prompt, LLDB 21 and 22 unwind the thread while it steps off the breakpoint. If that has to
  // read the stack, it interrupts the step and the breakpoint is lost, so fill their cache now.
  thread.GetFrameAtIndex(1);
  if (reason) debugger.announce(*reason + '\n');
  return reason.has_value();
}

std::vector<std::string> lines_of(lldb::SBBreakpoint& breakpoint) {
  std::vector<std::string> lines;
  for (uint32_t i = 0; i < breakpoint.GetNumLocations(); ++i) {
    const lldb::SBLineEntry entry = breakpoint.GetLocationAtIndex(i).GetAddress().GetLineEntry();
    if (entry.GetLine() != 0)
      lines.push_back(fmt::format("{}:{}", file_of(entry), entry.GetLine()));
  }
  return lines;
}

}  // namespace

Result<Breakpoint> LldbDebugger::add_breakpoint(const std::string& location, StopTest test) {
  if (!target_.IsValid()) return fail("there is no program");
  const uint32_t before = target_.GetNumBreakpoints();
  run_quietly(debugger_, "_regexp-break " + location);
  if (target_.GetNumBreakpoints() == before) return fail("LLDB does not take it for a location");
  lldb::SBBreakpoint breakpoint = target_.GetBreakpointAtIndex(before);
  breakpoint.SetCallback(should_stop, keep(std::move(test)));
  breakpoint.AddName("tensor");
  if (breakpoint.GetNumLocations() == 0)
    announce("No code that is loaded has this location, so the breakpoint is pending.\n");
  return Breakpoint{breakpoint.GetID(), lines_of(breakpoint)};
}

}  // namespace tensorpeek
