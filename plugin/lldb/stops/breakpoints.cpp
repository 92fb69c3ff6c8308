// Ordinary breakpoints whose callback asks the core whether to stop. With Python the callback is a
// line of script, which LLDB lists and saves with the breakpoint.

#include <lldb/API/SBAddress.h>
#include <lldb/API/SBBreakpoint.h>
#include <lldb/API/SBBreakpointLocation.h>
#include <lldb/API/SBThread.h>

#include <set>

#include "formatter/base/text.h"
#include "plugin/commands/command.h"
#include "plugin/lldb/commands.h"
#include "plugin/lldb/state.h"
#include "plugin/lldb/stops/filters.h"

namespace tensorpeek {
namespace {

/// LLDB never says that it is done with a callback's data, so the tests last as long as it does.
void* keep(const std::string& test) {
  static auto& tests = *new std::set<std::string>;
  return const_cast<char*>(tests.insert(test).first->c_str());
}

bool should_stop(lldb::SBThread thread, lldb::SBBreakpointLocation& location,
                 std::string_view test) {
  const lldb::SBTarget target = thread.GetProcess().GetTarget();
  LldbDebugger debugger(target, thread.GetFrameAtIndex(0));
  const auto outcome = entered([&]() -> Result<std::optional<std::string>> {
    const auto reason =
        Request(state_of(target.GetDebugger()).session, debugger.jobs).reason_to_stop(test);
    return reason && passes_filters(location.GetBreakpoint()) ? reason : std::nullopt;
  });
  const auto reason = outcome ? *outcome : outcome.error().message;
  // At a prompt, LLDB 21 and 22 unwind the thread while it steps off the breakpoint. If that has to
  // read the stack, it interrupts the step and the breakpoint is lost, so fill their cache now.
  thread.GetFrameAtIndex(1);
  if (reason) debugger.jobs.console.announce(*reason + '\n');
  return reason.has_value();
}

bool native_callback(void* test, lldb::SBProcess& /*process*/, lldb::SBThread& thread,
                     lldb::SBBreakpointLocation& location) {
  return should_stop(thread, location, static_cast<const char*>(test));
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

Result<Breakpoint> LldbControl::add_breakpoint(const std::string& location,
                                               const std::string& test) {
  if (!target_.IsValid()) return fail("there is no program");
  const uint32_t before = target_.GetNumBreakpoints();
  lldb::SBDebugger debugger = target_.GetDebugger();
  run_quietly(debugger, "_regexp-break " + location);
  if (target_.GetNumBreakpoints() == before) return fail("LLDB does not take it for a location");
  lldb::SBBreakpoint breakpoint = target_.GetBreakpointAtIndex(before);
  if (is_python_ready()) {
    breakpoint.SetScriptCallbackBody(
        fmt::format("return tensorpeek_lldb.tensor_find(frame, bp_loc, {})", bytes_literal(test))
            .c_str());
  } else {
    breakpoint.SetCallback(native_callback, keep(test));
  }
  breakpoint.AddName("tensor");
  if (breakpoint.GetNumLocations() == 0)
    LldbConsole(debugger).announce(
        "No code that is loaded has this location, so the breakpoint is pending.\n");
  return Breakpoint{breakpoint.GetID(), lines_of(breakpoint)};
}

// Later hits of the location skip Python, with which LLDB 22 often loses its race with the step.
extern "C" [[gnu::visibility("default")]] bool tensorpeek_python_should_stop(
    const lldb::SBFrame* frame, lldb::SBBreakpointLocation* location, const char* test) {
  static const auto set_callback =
      lldb_function<void(lldb::SBBreakpointLocation*, decltype(&native_callback), void*)>(
          "_ZN4lldb20SBBreakpointLocation11SetCallbackEPFbPvRNS_9SBProcessERNS_8SBThreadERS0_ES1_");
  if (set_callback != nullptr) set_callback(location, native_callback, keep(test));
  return should_stop(frame->GetThread(), *location, test);
}

}  // namespace tensorpeek
