#include "plugin/lldb/formatters/hint.h"

#include <lldb/API/SBThread.h>

#include <algorithm>

#include "formatter/base/text.h"
#include "plugin/commands/methods.h"

namespace tensorpeek {
namespace {

std::string_view leading_name(std::string_view text) {
  return {text.begin(), std::ranges::find_if_not(text, is_identifier_character)};
}

/// Returns the name of the method or operator that the text applies to what comes before it.
std::string method_applied(std::string_view text) {
  if (text.starts_with('.')) return std::string(leading_name(text.substr(1)));
  if (text.starts_with('[')) return "operator[]";
  if (text.starts_with('(')) return "operator()";
  return text.starts_with("->") ? "" : fmt::format("operator{}", text.substr(0, 1));
}

}  // namespace

void hint_at_tensor_print(lldb::SBDebugger& debugger, std::string_view expression) {
  LldbState& state = state_of(debugger);
  const std::string name(leading_name(expression));
  const std::string method = method_applied(trim(expression.substr(name.size())));
  const Registry& registry = state.session.registry();
  if (state.has_hinted || name.empty() || expression.find('=') != npos ||
      method_signatures(registry, nullptr, method).empty() || !writes_to_terminal(debugger))
    return;
  lldb::SBThread thread = debugger.GetSelectedTarget().GetProcess().GetSelectedThread();
  lldb::SBValue variable = thread.GetSelectedFrame().GetValueForVariablePath(name.c_str());
  if (!variable.IsValid() || !registry.is_tensor(to_type(variable.GetType().GetDereferencedType())))
    return;
  state.has_hinted = true;
  LldbConsole(debugger).announce(fmt::format(
      "note: 'p' needs the program's own code for this, and 'tensor print {}' does not\n",
      printable(expression)));
}

}  // namespace tensorpeek
