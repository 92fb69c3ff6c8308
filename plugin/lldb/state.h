#pragma once

#include <lldb/API/SBDebugger.h>
#include <lldb/API/SBValue.h>

#include <map>
#include <mutex>
#include <string>
#include <vector>

#include "formatter/base/guard.h"
#include "plugin/commands/session.h"
#include "plugin/lldb/lldb_debugger.h"
#include "plugin/lldb/values.h"

namespace tensorpeek {

/// What the plugin keeps for one SBDebugger.
struct LldbState {
  Session session;
  bool started = false, has_hinted = false;

  // These are the expressions that the latest print command named, and the stop at which it ran.
  std::vector<std::string> asked;
  uint32_t asked_at = 0;
  Address asked_pc = 0;
};

/// These may be called only inside `entered`.
LldbState& state_of(lldb::SBDebugger debugger);
LldbState& state_of(lldb::SBValue& value);
/// LLDB's formatters belong to the whole process, so they must match the types of every session.
std::map<lldb::user_id_t, LldbState>& all_states();

std::recursive_timed_mutex& plugin_mutex();

/// Wraps each entry point, because LLDB calls from several threads. The wait times out to avoid a
/// deadlock: the thread that holds our lock may need one of LLDB's that this thread holds.
template <class Work>
std::invoke_result_t<Work> entered(const Work& work) noexcept {
  const std::unique_lock lock(plugin_mutex(), std::chrono::seconds(2));
  if (!lock) return fail("tensorpeek is busy on another thread");
  return guarded(work);
}

/// Calls `work(request)` in the context of a value.
template <class Work>
auto entered_for(lldb::SBValue& value, const Work& work) noexcept {
  return entered([&] {
    LldbDebugger debugger(value.GetTarget(), frame_of(value));
    return work(Request(state_of(value).session, debugger.jobs));
  });
}

/// Runs one of LLDB's commands, and drops its output.
bool run_quietly(lldb::SBDebugger& debugger, const std::string& command);

/// Runs one of LLDB's commands in a frame, and returns its output.
std::string command_output(const lldb::SBFrame& frame, const std::string& command);

/// Quotes the text as one word of an LLDB command.
std::string single_quoted(std::string_view text);

/// Quotes the text as a Python bytes literal, in which no command of LLDB's expands anything.
std::string bytes_literal(std::string_view text);

}  // namespace tensorpeek
