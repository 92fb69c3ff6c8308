#include "plugin/lldb/expressions.h"

#include <lldb/API/SBError.h>
#include <lldb/API/SBMemoryRegionInfo.h>

#include <algorithm>

#include "formatter/base/text.h"
#include "plugin/lldb/api.h"
#include "plugin/target/debugger.h"

namespace tensorpeek {

lldb::SBExpressionOptions quiet_options(bool may_run_code) {
  lldb::SBExpressionOptions options;
  options.SetAllowJIT(may_run_code);
  options.SetSuppressPersistentResult(true);
  options.SetAutoApplyFixIts(false);
  options.SetTrapExceptions(false);
  options.SetTryAllThreads(false);
  return options;
}

lldb::SBValue evaluate_in(lldb::SBTarget target, lldb::SBFrame frame, const std::string& expression,
                          const lldb::SBExpressionOptions& options) {
  return frame.IsValid() ? frame.EvaluateExpression(expression.c_str(), options)
                         : target.EvaluateExpression(expression.c_str(), options);
}

std::string complaint(lldb::SBValue& failed) {
  const lldb::SBError error_of_value = failed.GetError();
  std::string_view text = text_of(error_of_value.GetCString());
  if (const size_t error = text.find("error: "); error != std::string_view::npos)
    text.remove_prefix(error + 7);
  // The compiler gives a source location, and repeats the expression under its message.
  if (text.starts_with('<')) {
    text = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(text.find(": ") + 2, text.size()));
  }
  return text.empty() ? "the program is not stopped" : std::string(trim(text));
}

bool is_core(lldb::SBProcess process) {
  return process.IsValid() && text_of(process.GetPluginName()) != "gdb-remote";
}

std::optional<lldb::SBValue> find_in_core(lldb::SBTarget target, const lldb::SBFrame& frame,
                                          std::string_view expression) {
  if (expression.empty() || expression.starts_with('$') || !is_core(target.GetProcess()))
    return std::nullopt;
  lldb::SBValue pointer =
      evaluate_in(target, frame, fmt::format("&({})", expression), quiet_options(false));
  // What is in a register is given an address of LLDB's own, outside the program's memory.
  const Address address = pointer.GetValueAsUnsigned();
  lldb::SBMemoryRegionInfo region;
  target.GetProcess().GetMemoryRegionInfo(address, region);
  if (!region.IsMapped()) return std::nullopt;
  return target.CreateValueFromAddress("original", target.ResolveLoadAddress(address),
                                       pointer.GetType().GetPointeeType());
}

}  // namespace tensorpeek
