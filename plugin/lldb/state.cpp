#include "plugin/lldb/state.h"

#include <lldb/API/SBCommandInterpreter.h>
#include <lldb/API/SBCommandReturnObject.h>
#include <lldb/API/SBExecutionContext.h>

#include <map>

#include "formatter/base/text.h"

namespace tensorpeek {

std::map<lldb::user_id_t, LldbState>& all_states() {
  // The map is leaked, because it holds LLDB's types and LLDB shuts down before static destructors
  // run.
  static auto& states = *new std::map<lldb::user_id_t, LldbState>;
  return states;
}

LldbState& state_of(lldb::SBDebugger debugger) { return all_states()[debugger.GetID()]; }

LldbState& state_of(lldb::SBValue& value) { return state_of(value.GetTarget().GetDebugger()); }

std::recursive_timed_mutex& plugin_mutex() {
  static std::recursive_timed_mutex mutex;
  return mutex;
}

bool run_quietly(lldb::SBDebugger& debugger, const std::string& command) {
  lldb::SBCommandReturnObject result;
  debugger.GetCommandInterpreter().HandleCommand(command.c_str(), result);
  return result.Succeeded();
}

std::string command_output(const lldb::SBFrame& frame, const std::string& command) {
  lldb::SBCommandReturnObject result;
  lldb::SBExecutionContext context(frame);
  context.GetTarget().GetDebugger().GetCommandInterpreter().HandleCommand(command.c_str(), context,
                                                                          result);
  return std::string(text_of(result.GetOutput()));
}

std::string single_quoted(std::string_view text) {
  std::string quoted = "'";
  for (const char c : text) quoted += c == '\'' ? std::string(R"('"'"')") : std::string(1, c);
  return quoted + '\'';
}

std::string bytes_literal(std::string_view text) {
  std::string literal = "b'";
  for (const char c : text) {
    if (c == '\\' || c == '\'') literal += '\\';
    literal += c == '`' ? R"(\x60)" : printable(std::string{c});
  }
  return literal + '\'';
}

}  // namespace tensorpeek
