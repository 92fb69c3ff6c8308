// The breakpoints of `tensor catch` and `tensor trace`. A plugin cannot make an internal
// breakpoint, so these have a name that keeps them out of `breakpoint list`, `delete` and
// `disable`.

#include <lldb/API/SBBreakpoint.h>
#include <lldb/API/SBBreakpointLocation.h>
#include <lldb/API/SBBreakpointName.h>
#include <lldb/API/SBThread.h>

#include <set>

#include <lldb/API/SBCommandInterpreter.h>
#include <lldb/API/SBCommandReturnObject.h>
#include "formatter/base/text.h"
#include "plugin/lldb/api.h"
#include "plugin/lldb/state.h"
#include "plugin/operators/mailbox.h"

namespace tensorpeek {
namespace {

/// From version 21, LLDB forgets the frame that a callback has selected. A stop hook runs later, so
/// there is one for as long as the stop lasts.
struct FrameHook {
  lldb::SBTarget target;
  int number = 0;

  void add(const lldb::SBTarget& stopped, uint32_t frame) {
    if (lldb_version() < 21) return;
    lldb::SBCommandReturnObject result;
    const std::string command =
        fmt::format("target stop-hook add --name {} -o 'frame select {}'", stop_symbol, frame);
    target = stopped;
    target.GetDebugger().GetCommandInterpreter().HandleCommand(command.c_str(), result);
    number = number_after(text_of(result.GetOutput()), "#");
  }
  void remove() {
    lldb::SBDebugger debugger = target.GetDebugger();
    if (number != 0 && debugger.GetSelectedTarget() == target)
      run_quietly(debugger, fmt::format("target stop-hook delete {}", std::exchange(number, 0)));
  }
};

FrameHook& frame_hook() {
  static auto& hook = *new FrameHook;  // LLDB shuts down before static destructors run.
  return hook;
}

/// Inlined functions share the address, so this takes the outermost of them.
void select_frame(lldb::SBThread& thread, Address return_address) {
  lldb::SBFrame frame;
  for (uint32_t i = 0; (frame = thread.GetFrameAtIndex(i)).IsValid(); ++i) {
    if (frame.GetPC() != return_address) continue;
    while (frame.IsInlined()) frame = thread.GetFrameAtIndex(++i);
    thread.SetSelectedFrame(i);
    frame_hook().add(thread.GetProcess().GetTarget(), i);
    return;
  }
}

/// LLDB runs the callbacks of threads that have stopped together one by one. It stops the program
/// if it finds that a later thread's breakpoint has gone, so the last of them must disable it.
bool awaits_later_thread(const lldb::SBBreakpoint& hook, lldb::SBThread current) {
  lldb::SBProcess process = current.GetProcess();
  bool is_later = false;
  for (uint32_t i = 0; i < process.GetNumThreads(); ++i) {
    lldb::SBThread thread = process.GetThreadAtIndex(i);
    if (is_later && thread.GetStopReason() == lldb::eStopReasonBreakpoint &&
        thread.GetStopReasonDataAtIndex(0) == static_cast<uint64_t>(hook.GetID()))
      return true;
    is_later = is_later || thread.GetThreadID() == current.GetThreadID();
  }
  return false;
}

bool on_hook(void* symbol, lldb::SBProcess& process, lldb::SBThread& thread,
             lldb::SBBreakpointLocation& /*location*/) {
  const lldb::SBTarget target = process.GetTarget();
  LldbDebugger debugger(target, thread.GetFrameAtIndex(0));
  const auto handled = entered([&]() -> Result<HookOutcome> {
    return Request(state_of(target.GetDebugger()).session, debugger.jobs)
        .on_hook(static_cast<const char*>(symbol));
  });
  const HookOutcome outcome = handled ? *handled : HookOutcome{handled.error().message, true};
  thread.GetFrameAtIndex(1);  // See `should_stop` in breakpoints.cpp.
  if (!outcome.text.empty()) debugger.jobs.console.announce(outcome.text + '\n');
  frame_hook().remove();
  if (outcome.users_frame != 0) select_frame(thread, outcome.users_frame);
  return outcome.stops;
}

}  // namespace

std::optional<uint64_t> LldbControl::read_register(const std::string& name) {
  if (!thread_) thread_ = frame_.GetThread();
  lldb::SBValue value = thread_->GetFrameAtIndex(0).FindRegister(name.c_str());
  return value.IsValid() ? std::optional(value.GetValueAsUnsigned()) : std::nullopt;
}

Result<void> LldbControl::write_register(const std::string& name, uint64_t value) {
  if (!thread_) thread_ = frame_.GetThread();
  lldb::SBFrame frame = thread_->GetFrameAtIndex(0);
  const bool is_set =
      name == "rip" || name == "pc"
          ? frame.SetPC(value)
          : frame.FindRegister(name.c_str()).SetValueFromCString(std::to_string(value).c_str());
  return is_set ? Result<void>() : fail("LLDB cannot set the register {}", name);
}

Result<void> LldbControl::set_hook(const std::string& symbol, bool is_enabled) {
  if (!target_.IsValid())
    return is_enabled ? fail("there is no program: load one, or attach to one") : Result<void>();
  frame_hook().remove();
  const std::string name = "tensorpeek_" + symbol;
  lldb::SBBreakpointList found(target_);
  target_.FindBreakpointsByName(name.c_str(), found);
  if (found.GetSize() > 0) {
    lldb::SBBreakpoint hook = found.GetBreakpointAtIndex(0);
    if (hook.IsEnabled() != is_enabled &&
        (is_enabled || !awaits_later_thread(hook, thread_.value_or(frame_.GetThread()))))
      hook.SetEnabled(is_enabled);
  } else if (is_enabled) {
    // LLDB never says that it is done with a callback's data.
    static auto& symbols = *new std::set<std::string>;
    lldb::SBBreakpointName permissions(target_, name.c_str());
    permissions.SetAllowList(false);
    permissions.SetAllowDelete(false);
    permissions.SetAllowDisable(false);
    lldb::SBBreakpoint hook = target_.BreakpointCreateByName(symbol.c_str());
    hook.AddName(name.c_str());
    hook.SetCallback(on_hook, const_cast<char*>(symbols.insert(symbol).first->c_str()));
  }
  return {};
}

}  // namespace tensorpeek
