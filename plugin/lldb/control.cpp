// Reports the state of LLDB's process, and calls functions in it.

#include <fmt/ranges.h>
#include <lldb/API/SBBroadcaster.h>
#include <lldb/API/SBEvent.h>
#include <lldb/API/SBListener.h>
#include <lldb/API/SBModule.h>

#include "plugin/lldb/api.h"
#include "plugin/lldb/expressions.h"
#include "plugin/lldb/lldb_debugger.h"

namespace tensorpeek {
namespace {

/// Returns a count that grows whenever a target loads or unloads a library.
uint64_t library_changes(const lldb::SBTarget& target) {
  // The listener is leaked, because LLDB shuts down before static destructors run.
  static auto& listener = *new lldb::SBListener("tensorpeek");
  static uint64_t changes = 0;
  if (!target.IsValid()) return changes;
  target.GetBroadcaster().AddListener(listener, lldb::SBTarget::eBroadcastBitModulesLoaded |
                                                    lldb::SBTarget::eBroadcastBitModulesUnloaded |
                                                    lldb::SBTarget::eBroadcastBitSymbolsLoaded);
  // Asking an empty queue for an event sleeps for a tick of the timer, and peeking does not.
  for (lldb::SBEvent event; listener.PeekAtNextEvent(event) && listener.GetNextEvent(event);) {
    // LLDB loads the code of its own expressions as modules, which lldb-dap does at each stop.
    const std::string_view file = file_of(lldb::SBTarget::GetModuleAtIndexFromEvent(0, event));
    if (!file.empty() && file.find("__lldb_") == std::string_view::npos) ++changes;
  }
  return changes;
}

/// An exec keeps the process and changes the executable. Asking for that is slow, so the answer is
/// kept until a library is loaded.
uint64_t launch_of(lldb::SBTarget& target, lldb::SBProcess& process, uint64_t libraries) {
  static std::pair<uint32_t, uint64_t> known_for;
  static uint64_t executable = 0;
  const std::pair now(process.GetUniqueID(), libraries);
  if (std::exchange(known_for, now) != now)
    executable = std::hash<std::string_view>()(text_of(target.GetExecutable().GetFilename()));
  return now.first ^ executable;
}

}  // namespace

ProcessInfo LldbControl::process() {
  ProcessInfo info{.target = target_.GetDebugger().GetIndexOfTarget(target_),
                   .libraries = library_changes(target_)};
  if (const uint32_t bytes = target_.GetAddressByteSize())
    info.pointer_bytes = static_cast<int>(bytes);
  const lldb::StateType state = process_.GetState();
  if (!process_.IsValid() || state == lldb::eStateExited || state == lldb::eStateDetached)
    return info;
  info.kind = is_core(process_) ? ProcessInfo::Kind::core : ProcessInfo::Kind::live;
  info.pid = static_cast<int>(process_.GetProcessID());
  info.launch = launch_of(target_, process_, info.libraries);
  info.stop = process_.GetStopID(false);
  info.resumes = process_.GetStopID(true);
  return info;
}

Result<uint64_t> LldbControl::call(Address function, std::span<const uint64_t> arguments,
                                   std::chrono::seconds timeout) {
  const std::string expression =
      fmt::format("((unsigned long (*)(unsigned long, ...)){:#x})({:#x}UL)", function,
                  fmt::join(arguments, "UL, "));
  lldb::SBExpressionOptions options = quiet_options(true);
  options.SetLanguage(lldb::eLanguageTypeC99);
  options.SetIgnoreBreakpoints(true);
  options.SetUnwindOnError(true);
  options.SetTimeoutInMicroSeconds(std::chrono::microseconds(timeout).count());
  const uint32_t resumes = process_.GetStopID(true);
  lldb::SBValue result = frame_.EvaluateExpression(expression.c_str(), options);
  if (result.IsValid() && result.GetError().Success()) return result.GetValueAsUnsigned();
  return call_failure(complaint(result), process_.GetStopID(true) != resumes);
}

}  // namespace tensorpeek
