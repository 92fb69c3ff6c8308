#include "plugin/lldb/formatters/context.h"

#include <lldb/API/SBCommandInterpreter.h>
#include <lldb/API/SBStream.h>
#include <lldb/API/SBThread.h>
#include <unwind.h>

#include <algorithm>

#include "formatter/base/text.h"
#include "plugin/lldb/formatters/hint.h"

namespace tensorpeek {
namespace {

/// Which of the SB API's functions asked for the summary, if any, and how many frames away it is.
struct Caller {
  enum class Kind : uint8_t { command, get_summary, get_description };

  Kind kind = Kind::command;
  int depth = 0;
};

Caller find_caller() {
  static const auto start_of = [](const char* name) {
    return reinterpret_cast<uintptr_t>(lldb_function<void()>(name));
  };
  static const uintptr_t summary = start_of("_ZN4lldb7SBValue10GetSummaryEv");
  static const uintptr_t summary_to_stream =
      start_of("_ZN4lldb7SBValue10GetSummaryERNS_8SBStreamERNS_20SBTypeSummaryOptionsE");
  static const uintptr_t description = start_of("_ZN4lldb7SBValue14GetDescriptionERNS_8SBStreamE");
  // From LLDB 22, the one above may leave its frame to this one.
  static const uintptr_t description_at_level =
      start_of("_ZN4lldb7SBValue14GetDescriptionERNS_8SBStreamENS_16DescriptionLevelE");
  constexpr int farthest = 24;

  Caller caller;
  _Unwind_Backtrace(
      [](_Unwind_Context* frame, void* data) {
        Caller& found = *static_cast<Caller*>(data);
        const uintptr_t function = _Unwind_GetRegionStart(frame);
        if (function == 0) return _URC_END_OF_STACK;
        if (function == summary || function == summary_to_stream)
          found.kind = Caller::Kind::get_summary;
        if (function == description || function == description_at_level)
          found.kind = Caller::Kind::get_description;
        return found.kind == Caller::Kind::command && ++found.depth < farthest ? _URC_NO_REASON
                                                                               : _URC_END_OF_STACK;
      },
      &caller);
  return caller;
}

// A member of a described value is printed from deeper in the stack than the value itself. Having
// a copy described shows how deep that is.
struct RootDepth {
  bool measuring = false;
  int depth = 0;
};
// NOLINTNEXTLINE(*-non-const-global-variables): a fact about liblldb, under the plugin's lock
RootDepth root_depth;

bool is_described_itself(lldb::SBValue& value, const Caller& caller) {
  if (root_depth.depth == 0) {
    lldb::SBStream unused;
    root_depth.measuring = true;
    value.CreateValueFromData("copy", value.GetData(), value.GetType()).GetDescription(unused);
    root_depth.measuring = false;
  }
  return caller.depth == root_depth.depth;
}

/// `dwim-print` and `expression` give their whole line, and the others a word for each variable.
std::vector<std::string> asked_by(const char** arguments, bool is_raw) {
  std::vector<std::string> asked;
  for (; *arguments != nullptr; ++arguments) {
    std::string_view text = trim(*arguments);
    const size_t end_of_options = text.find("-- ");
    if (is_raw && end_of_options != std::string_view::npos) text.remove_prefix(end_of_options + 3);
    asked.emplace_back(trim(text));
  }
  return asked;
}

template <bool IsRaw>
bool note_command(void* debugger_id, const char** arguments) {
  std::ignore = entered([&]() -> Result<void> {
    lldb::SBDebugger debugger = lldb::SBDebugger::FindDebuggerWithID(
        static_cast<int>(reinterpret_cast<intptr_t>(debugger_id)));
    LldbState& state = state_of(debugger);
    state.asked = asked_by(arguments, IsRaw);
    state.asked_at = debugger.GetSelectedTarget().GetProcess().GetStopID(false);
    state.asked_pc =
        debugger.GetSelectedTarget().GetProcess().GetSelectedThread().GetSelectedFrame().GetPC();
    if (IsRaw && !state.asked.empty()) hint_at_tensor_print(debugger, state.asked.back());
    return {};
  });
  return false;  // LLDB goes on to run the command
}

/// LLDB keeps one object for each path in a frame, and makes others for a backtrace.
bool is_at_path(lldb::SBValue& value, const std::string& path) {
  if (value.GetValueType() == lldb::eValueTypeVariableGlobal ||
      value.GetValueType() == lldb::eValueTypeVariableStatic) {
    return expression_path(value) == path || expression_path(value).ends_with("::" + path);
  }
  lldb::SBValue named =
      frame_of(value).GetValueForVariablePath(path.c_str(), lldb::eNoDynamicValues);
  return named.IsValid() && raw_value(named).GetID() == raw_value(value).GetID();
}

}  // namespace

void watch_print_commands(lldb::SBDebugger& debugger) {
  lldb::SBCommandInterpreter interpreter = debugger.GetCommandInterpreter();
  void* id = reinterpret_cast<void*>(debugger.GetID());  // NOLINT(*-no-int-to-ptr)
  for (const char* name : {"dwim-print", "expression"})
    interpreter.SetCommandOverrideCallback(name, note_command<true>, id);
  for (const char* name : {"frame variable", "target variable"})
    interpreter.SetCommandOverrideCallback(name, note_command<false>, id);
}

std::optional<Context> context_of(lldb::SBValue& value, const LldbState& state) {
  const Caller caller = find_caller();
  if (root_depth.measuring) {
    if (root_depth.depth == 0) root_depth.depth = caller.depth;
    return std::nullopt;
  }
  if (caller.kind == Caller::Kind::get_summary) return Context{};
  if (caller.kind == Caller::Kind::get_description)
    return Context{is_described_itself(value, caller) ? Form::full : Form::one_line};

  const std::string_view name = text_of(value.GetName());
  if (name.starts_with("$__")) return Context{Form::full};  // a watchpoint's old or new value
  // Where the server cannot allocate, as QEMU's cannot, the first expression calls `mmap`. LLDB
  // counts that as a stop.
  const bool is_result = name.empty() || name.starts_with('$');
  const bool is_current = state.asked_at == value.GetProcess().GetStopID(false) ||
                          (is_result && state.asked_pc == frame_of(value).GetPC());
  if (state.asked.empty() || !is_current) return Context{};
  if (is_result) return Context{Form::full, state.asked.back()};
  const bool asked = std::ranges::any_of(
      state.asked, [&](const std::string& path) { return is_at_path(value, path); });
  return Context{asked ? Form::full : Form::one_line};
}

}  // namespace tensorpeek
