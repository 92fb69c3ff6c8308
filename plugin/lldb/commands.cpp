#include "plugin/lldb/commands.h"

#include <lldb/API/SBBreakpointName.h>
#include <lldb/API/SBCommandInterpreter.h>
#include <lldb/API/SBCommandReturnObject.h>
#include <lldb/API/SBExecutionContext.h>
#include <lldb/API/SBFile.h>
#include <lldb/API/SBThread.h>

#include "plugin/commands/command.h"
#include "plugin/lldb/formatters/formatters.h"
#include "plugin/lldb/state.h"

namespace tensorpeek {
namespace {

bool python_ready = false;

/// In newer LLDBs, Ctrl-C does not stop the printing of a command's result. So a long one is
/// written to the terminal as it is added.
void add_output(lldb::SBDebugger& debugger, const std::string& text,
                lldb::SBCommandReturnObject& result) {
  constexpr size_t long_text = 1 << 20, chunk = 1 << 16;
  if (text.size() < long_text || !writes_to_terminal(debugger))
    return result.AppendMessage(text.c_str());
  result.SetImmediateOutputFile(debugger.GetOutputFile());
  LldbConsole console(debugger);
  size_t start = 0;
  for (; start < text.size() && !console.is_interrupted(); start += chunk)
    result.Printf("%s", text.substr(start, chunk).c_str());
  result.Printf("\n%s", start < text.size() ? "interrupted\n" : "");
}

bool execute(lldb::SBDebugger& debugger, const lldb::SBFrame& frame, std::string_view name,
             std::string_view line, lldb::SBCommandReturnObject& result) {
  const auto reply = run_tensor_command(debugger, frame, name, line);
  if (!reply) {
    result.SetError(reply.error().message.c_str());
  } else {
    if (!reply->text.empty()) add_output(debugger, reply->text, result);
    result.SetStatus(lldb::eReturnStatusSuccessFinishResult);
  }
  return reply.has_value();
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

const char* completion_of(const Command& command) {
  if (command.operands == Command::Operands::options) return "breakpoint-name";
  return command.operands == Command::Operands::file ? "disk-file" : "variable-path";
}

void add_python_group(lldb::SBDebugger& debugger) {
  run_quietly(debugger, fmt::format("command container add -h {} tensor",
                                    single_quoted(tensor_command_summary)));
  bool completes = false;  // from LLDB 17
  for (const Command* command : all_commands()) {
    const auto add = [&](std::string_view flags) {
      return run_quietly(
          debugger, fmt::format("command script add -c tensorpeek_lldb.Command_{0} {1} tensor {0}",
                                command->name, flags));
    };
    completes = add(fmt::format("-C {}", completion_of(*command)));
    if (!completes) add("");
  }
  if (completes) offer_option_names(debugger);
}

void add_native_group(lldb::SBDebugger& debugger) {
  lldb::SBCommand group =
      debugger.GetCommandInterpreter().AddMultiwordCommand("tensor", tensor_command_summary);
  for (const Command* command : all_commands()) {
    auto* runner = new NativeCommand(command->name);  // LLDB owns it.
    const std::string name(command->name);
    const std::string syntax = fmt::format("tensor {} {}", name, command->syntax);
    // LLDB prints the syntax itself, so the first line of the details would repeat it.
    const std::string details = command->details();
    group.AddCommand(name.c_str(), runner, std::string(command->summary).c_str(), syntax.c_str())
        .SetHelpLong(details.substr(details.find('\n') + 1).c_str());
  }
}

/// lldb-dap's console evaluates a line as an expression unless its first word is a known command,
/// and some versions do not count a user's command groups. A plain command of the same name makes
/// the word known, and never runs, because LLDB prefers the group. An alias would also work, but
/// `help` would then call `tensor` an abbreviation.
void make_known_to_dap(lldb::SBDebugger& debugger) {
  static const auto is_known = lldb_function<bool(lldb::SBCommandInterpreter*, const char*)>(
      "_ZN4lldb20SBCommandInterpreter17UserCommandExistsEPKc");
  lldb::SBCommandInterpreter interpreter = debugger.GetCommandInterpreter();
  if (is_known == nullptr || is_known(&interpreter, "tensor")) return;
  // Only the adapter has a command of its own name.
  if (run_quietly(debugger, "help lldb-dap") || run_quietly(debugger, "help lldb-vscode"))
    interpreter.AddCommand("tensor", new lldb::SBCommandPluginInterface, tensor_command_summary);
}

}  // namespace

bool is_python_ready() { return python_ready; }

LldbDebugger in_frame_or_selected(lldb::SBDebugger& debugger, const lldb::SBFrame& frame) {
  if (frame.IsValid()) return {frame.GetThread().GetProcess().GetTarget(), frame};
  lldb::SBTarget target = debugger.GetSelectedTarget();
  return {target, target.GetProcess().GetSelectedThread().GetSelectedFrame()};
}

Result<Reply> run_tensor_command(lldb::SBDebugger& debugger, const lldb::SBFrame& frame,
                                 std::string_view name, std::string_view line) {
  return entered([&] {
    LldbDebugger host = in_frame_or_selected(debugger, frame);
    auto outcome = Request(state_of(debugger).session, host.jobs).run(name, line);
    if (outcome && (outcome->changes_text || outcome->changes_types)) refresh_formatters(debugger);
    return outcome;
  });
}

void add_commands(lldb::SBDebugger& debugger, bool with_python) {
  if (with_python) {
    add_python_group(debugger);
  } else {
    add_native_group(debugger);
  }
  make_known_to_dap(debugger);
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
