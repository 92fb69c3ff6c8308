#include "plugin/lldb/commands.h"

#include <lldb/API/SBBreakpointName.h>
#include <lldb/API/SBCommandInterpreter.h>
#include <lldb/API/SBCommandReturnObject.h>
#include <lldb/API/SBExecutionContext.h>
#include <lldb/API/SBThread.h>

#include <algorithm>

#include "plugin/commands/command.h"
#include "plugin/libraries/library.h"
#include "plugin/lldb/formatters.h"
#include "plugin/lldb/state.h"

namespace tensorpeek {
namespace {

bool python_ready = false;

bool execute(lldb::SBDebugger& debugger, lldb::SBFrame frame, std::string_view name,
             std::string_view line, lldb::SBCommandReturnObject& result) {
  const auto text = entered([&] {
    lldb::SBTarget target =
        frame.IsValid() ? frame.GetThread().GetProcess().GetTarget() : debugger.GetSelectedTarget();
    LldbDebugger host(target, frame.IsValid()
                                  ? frame
                                  : target.GetProcess().GetSelectedThread().GetSelectedFrame());
    Session& session = state_of(debugger).session;
    const Options before = session.options;
    const size_t definitions = definition_count();
    auto outcome = run_command(session, host, name, line);
    if (session.options != before || definition_count() != definitions)
      refresh_formatters(debugger);
    return outcome;
  });
  if (!text) {
    result.SetError(text.error().message.c_str());
  } else {
    if (!text->empty()) result.AppendMessage(text->c_str());
    result.SetStatus(lldb::eReturnStatusSuccessFinishResult);
  }
  return text.has_value();
}

class NativeCommand : public lldb::SBCommandPluginInterface {
 public:
  explicit NativeCommand(std::string_view name) : name_(name) {}

  bool DoExecute(lldb::SBDebugger debugger, char** words,
                 lldb::SBCommandReturnObject& result) override {
    std::string line;
    for (; words != nullptr && *words != nullptr; ++words) {
      const bool was_quoted = std::string_view(*words).find(' ') != std::string_view::npos;
      line += was_quoted ? fmt::format(" \"{}\"", *words) : fmt::format(" {}", *words);
    }
    return execute(debugger, {}, name_, line, result);
  }

 private:
  std::string_view name_;
};

// A command can only pick from LLDB's own kinds of completion, and breakpoint names are the one
// kind whose list is ours to fill.
void offer_option_names(lldb::SBDebugger& debugger) {
  std::vector<lldb::SBTarget> targets{debugger.GetDummyTarget()};
  for (uint32_t i = 0; i < debugger.GetNumTargets(); ++i)
    targets.push_back(debugger.GetTargetAtIndex(i));
  for (lldb::SBTarget& target : targets) {
    for (const Option& option : all_options()) {
      lldb::SBBreakpointName(target, std::string(option.name).c_str())
          .SetHelpString("Lets Tab complete 'tensor set'.");
    }
  }
}

bool add_python_command(lldb::SBDebugger& debugger, const Command& command) {
  const std::string add =
      fmt::format("command script add -c tensorpeek_lldb.Command_{}", command.name);
  const bool on_options = command.operands == Command::Operands::options;
  const char* operand = command.operands == Command::Operands::file ? "disk-file" : "variable-path";
  if (run_quietly(debugger, fmt::format("{} -C {} tensor {}", add,
                                        on_options ? "breakpoint-name" : operand, command.name))) {
    if (on_options) offer_option_names(debugger);
    return true;
  }
  return run_quietly(debugger,
                     fmt::format("{} tensor {}", add, command.name));  // -C came with LLDB 17
}

// lldb-dap's console knows an alias for a command, but takes a plugin's group for an expression.
// The two cannot share a name, but an alias keeps the group alive, and messages name the group.
void turn_into_alias(lldb::SBDebugger& debugger) {
  for (const char* step : {"command alias tensorpeek tensor", "command container delete tensor",
                           "command alias tensor tensorpeek", "command unalias tensorpeek"}) {
    run_quietly(debugger, step);
  }
}

}  // namespace

bool is_python_ready() { return python_ready; }

void add_commands(lldb::SBDebugger& debugger, bool with_python) {
  lldb::SBCommand group =
      debugger.GetCommandInterpreter().AddMultiwordCommand("tensor", tensor_command_summary);
  std::string listing;
  for (const Command* command : all_commands())
    listing += fmt::format("  {:10}{}\n", command->name, command->summary);
  group.SetHelpLong((listing + "\nFor more on one of them: help tensor COMMAND").c_str());
  for (const Command* command : all_commands()) {
    if (with_python && add_python_command(debugger, *command)) continue;
    const std::string name(command->name);
    // LLDB owns the command.
    group
        .AddCommand(name.c_str(), new NativeCommand(command->name),
                    std::string(command->summary).c_str())
        .SetHelpLong(command->details().c_str());
  }
  turn_into_alias(debugger);
}

#pragma GCC visibility push(default)
extern "C" {

void tensorpeek_python_list_commands(void (*visit)(const char* name, const char* summary,
                                                   const char* details)) {
  python_ready = true;
  std::ignore = guarded([&]() -> Result<void> {
    for (const Command* command : all_commands()) {
      visit(std::string(command->name).c_str(), std::string(command->summary).c_str(),
            command->details().c_str());
    }
    return {};
  });
}

void tensorpeek_python_run(lldb::SBDebugger* debugger, const lldb::SBExecutionContext* context,
                           const char* name, const char* line,
                           lldb::SBCommandReturnObject* result) {
  execute(*debugger, context->GetFrame(), name, line, *result);
}

}  // extern "C"
#pragma GCC visibility pop

}  // namespace tensorpeek
