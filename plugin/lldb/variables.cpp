#include "plugin/lldb/variables.h"

#include <lldb/API/SBAddress.h>
#include <lldb/API/SBDeclaration.h>
#include <lldb/API/SBFunction.h>
#include <lldb/API/SBLineEntry.h>
#include <lldb/API/SBModule.h>
#include <lldb/API/SBSymbol.h>
#include <lldb/API/SBTarget.h>
#include <lldb/API/SBThread.h>

#include <algorithm>

#include "formatter/text.h"
#include "plugin/core/declaration.h"
#include "plugin/lldb/values.h"

namespace tensorpeek {
namespace {

bool is_of_frame(lldb::SBValue& value) {
  const lldb::ValueType kind = value.GetValueType();
  return kind == lldb::eValueTypeVariableLocal || kind == lldb::eValueTypeVariableArgument;
}

lldb::SBValue root_variable(lldb::SBValue& value, std::string_view path) {
  if (value.GetDeclaration().IsValid()) return value;
  const std::string own_path = path.empty() ? expression_path(value) : std::string(path);
  const auto first = std::ranges::find_if(own_path, is_identifier_character);
  const std::string name(first, std::find_if_not(first, own_path.end(), is_identifier_character));
  if (name.empty() || own_path.starts_with("::")) return {};
  return frame_of(value).FindVariable(name.c_str(), lldb::eNoDynamicValues);
}

/// Whether no earlier instruction of the function is on the frame's line.
bool is_at_start_of_line(const lldb::SBFrame& frame, lldb::SBTarget target) {
  const lldb::SBLineEntry here = frame.GetLineEntry();
  const Address first = frame.GetFunction().GetStartAddress().GetLoadAddress(target);
  for (Address pc = frame.GetPC(); pc > first;) {
    const lldb::SBLineEntry before = target.ResolveLoadAddress(pc - 1).GetLineEntry();
    if (before.GetLine() == here.GetLine() && file_of(before) == file_of(here)) return false;
    pc = std::min(before.GetStartAddress().GetLoadAddress(target), pc - 1);
  }
  return true;
}

bool is_unconstructed(lldb::SBValue& variable) {
  if (variable.GetValueType() != lldb::eValueTypeVariableLocal) return false;
  const lldb::SBFrame frame = variable.GetFrame();
  const lldb::SBDeclaration declaration = variable.GetDeclaration();
  const lldb::SBLineEntry here = frame.GetLineEntry();
  if (here.GetLine() == 0 || file_of(here) != file_of(declaration)) return false;
  const std::string source =
      fmt::format("{}/{}", text_of(here.GetFileSpec().GetDirectory()), file_of(here));
  const auto pending = is_declaration_pending(source, static_cast<int>(declaration.GetLine()),
                                              static_cast<int>(here.GetLine()));
  return pending ? *pending : is_at_start_of_line(frame, variable.GetTarget());
}

// Where g++ has moved a function's cold code away, LLDB may unwind it by the rules for that part.
// It then looks for the variables in the wrong place, and for the caller too.
bool is_misplaced(lldb::SBValue& variable) {
  const lldb::SBFrame frame = variable.GetFrame();
  if (frame.GetFunction().GetStartAddress() == frame.GetSymbol().GetStartAddress() ||
      !text_of(variable.GetLocation()).starts_with("0x")) {
    return false;
  }
  lldb::SBFrame caller = frame;
  while (caller.IsInlined()) caller = frame.GetThread().GetFrameAtIndex(caller.GetFrameID() + 1);
  return !frame.GetThread().GetFrameAtIndex(caller.GetFrameID() + 1).GetModule().IsValid();
}

}  // namespace

Value::Life life_in_frame(lldb::SBValue& value, std::string_view path) {
  if (path.empty() && !is_of_frame(value)) return Value::Life::alive;
  lldb::SBValue variable = root_variable(value, path);
  if (!is_of_frame(variable)) return Value::Life::alive;
  if (is_unconstructed(variable)) return Value::Life::not_constructed;
  return is_misplaced(variable) ? Value::Life::optimized_out : Value::Life::alive;
}

}  // namespace tensorpeek
