#include "plugin/lldb/stops/filters.h"

#include <lldb/API/SBCommandInterpreter.h>
#include <lldb/API/SBThread.h>

#include <algorithm>

#include "plugin/lldb/expressions.h"
#include "plugin/lldb/state.h"

namespace tensorpeek {
namespace {

struct WatchFilters {
  int key = 0;
  uint32_t ignore_count = 0;
  std::string condition;
};

/// What has been borrowed from one target, by the number of the breakpoint or watchpoint.
struct Borrowed {
  lldb::SBTarget target;
  std::map<int, uint32_t> ignore_counts;
  std::map<int, WatchFilters> watches;
};

Borrowed& borrowed_from(const lldb::SBTarget& target) {
  // The list is leaked, because LLDB shuts down before static destructors run.
  static auto& all = *new std::vector<Borrowed>;
  const auto found =
      std::ranges::find_if(all, [&](const Borrowed& b) { return b.target == target; });
  return found != all.end() ? *found : all.emplace_back(Borrowed{target});
}

void borrow_filters(lldb::SBTarget& target) {
  Borrowed& borrowed = borrowed_from(target);
  for (uint32_t i = 0; i < target.GetNumBreakpoints(); ++i) {
    lldb::SBBreakpoint breakpoint = target.GetBreakpointAtIndex(i);
    if (breakpoint.GetIgnoreCount() == 0 || !breakpoint.MatchesName("tensor")) continue;
    borrowed.ignore_counts[breakpoint.GetID()] = breakpoint.GetIgnoreCount();
    breakpoint.SetIgnoreCount(0);
  }
  for (auto& [number, filters] : borrowed.watches) {
    lldb::SBWatchpoint watchpoint = target.FindWatchpointByID(number);
    if (!watchpoint.IsValid()) continue;
    if (const uint32_t count = watchpoint.GetIgnoreCount()) filters.ignore_count = count;
    if (const auto text = text_of(watchpoint.GetCondition()); !text.empty())
      filters.condition = text;
    watchpoint.SetIgnoreCount(0);
    watchpoint.SetCondition(nullptr);
    // The elements may have changed unseen, by a command or while the watchpoint was disabled.
    LldbDebugger host(target, target.GetProcess().GetSelectedThread().GetSelectedFrame());
    Request(state_of(target.GetDebugger()).session, host.jobs).refresh_watch(filters.key);
  }
}

void before_resuming(lldb::SBTarget& target) {
  borrow_filters(target);
  LldbDebugger host(target, {});
  Request(state_of(target.GetDebugger()).session, host.jobs).on_new_process();
}

void return_filters(lldb::SBTarget& target) {
  Borrowed& borrowed = borrowed_from(target);
  for (const auto& [number, count] : std::exchange(borrowed.ignore_counts, {}))
    target.FindBreakpointByID(number).SetIgnoreCount(count);
  for (auto& [number, filters] : borrowed.watches) {
    lldb::SBWatchpoint watchpoint = target.FindWatchpointByID(number);
    if (filters.ignore_count > 0) watchpoint.SetIgnoreCount(filters.ignore_count);
    if (!filters.condition.empty()) watchpoint.SetCondition(filters.condition.c_str());
    filters = {filters.key};
  }
}

template <void (*Move)(lldb::SBTarget&)>
bool before_command(void* debugger_id, const char** /*arguments*/) {
  std::ignore = entered([&]() -> Result<void> {
    const auto id = static_cast<int>(reinterpret_cast<intptr_t>(debugger_id));
    lldb::SBTarget target = lldb::SBDebugger::FindDebuggerWithID(id).GetSelectedTarget();
    if (target.IsValid() && target.GetProcess().GetState() != lldb::eStateRunning) Move(target);
    return {};
  });
  return false;  // LLDB goes on to run the command.
}

bool is_ignored(uint32_t& ignore_count) {
  if (ignore_count == 0) return false;
  --ignore_count;
  return true;
}

}  // namespace

void intercept_filters(lldb::SBDebugger& debugger) {
  lldb::SBCommandInterpreter interpreter = debugger.GetCommandInterpreter();
  void* id = reinterpret_cast<void*>(debugger.GetID());  // NOLINT(*-no-int-to-ptr)
  for (const char* name : {"process launch", "process continue", "thread continue",
                           "thread step-in", "thread step-over", "thread step-out",
                           "thread step-inst", "thread step-inst-over", "thread until"})
    interpreter.SetCommandOverrideCallback(name, before_command<before_resuming>, id);
  for (const char* name : {"breakpoint list", "breakpoint modify", "breakpoint write",
                           "watchpoint list", "watchpoint modify", "watchpoint ignore"})
    interpreter.SetCommandOverrideCallback(name, before_command<return_filters>, id);
}

void note_watchpoint(const lldb::SBTarget& target, int number, int key) {
  borrowed_from(target).watches[number] = {key};
}

bool passes_filters(const lldb::SBBreakpoint& breakpoint) {
  auto& counts = borrowed_from(breakpoint.GetTarget()).ignore_counts;
  const auto found = counts.find(breakpoint.GetID());
  return found == counts.end() || !is_ignored(found->second);
}

Result<bool> passes_filters(const lldb::SBFrame& frame, lldb::SBWatchpoint& watchpoint) {
  const lldb::SBTarget target = frame.GetThread().GetProcess().GetTarget();
  WatchFilters& filters = borrowed_from(target).watches[watchpoint.GetID()];
  if (!filters.condition.empty()) {
    lldb::SBValue truth =
        evaluate_in(target, frame, fmt::format("!!({})", filters.condition), quiet_options(true));
    if (truth.GetError().Fail())
      return fail("cannot evaluate the condition '{}': {}", filters.condition, complaint(truth));
    if (truth.GetValueAsUnsigned() == 0) return false;
  }
  return !is_ignored(filters.ignore_count);
}

}  // namespace tensorpeek
