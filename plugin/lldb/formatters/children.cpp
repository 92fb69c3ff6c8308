// LLDB takes synthetic children only from a Python class. The one in tensorpeek_lldb.py calls
// these.

#include <lldb/API/SBData.h>
#include <lldb/API/SBDebugger.h>
#include <lldb/API/SBExpressionOptions.h>

#include <map>

#include "plugin/lldb/formatters/formatters.h"
#include "plugin/lldb/formatters/unowned.h"
#include "plugin/lldb/state.h"
#include "plugin/views/tree.h"

namespace tensorpeek {
namespace {

struct ChildTypes : std::map<std::string_view, lldb::SBType> {};

// Only an expression can declare a type. In the real target, LLDB would map memory in the program
// to evaluate it.
lldb::SBType declare_row_type(lldb::SBTarget target) {
  lldb::SBExpressionOptions options;
  options.SetAllowJIT(false);
  options.SetSuppressPersistentResult(true);
  options.SetLanguage(lldb::eLanguageTypeC_plus_plus);
  const std::string source =
      fmt::format("struct {0} {{ unsigned long id; }}; ({0}*)0", row_type_name);
  return target.EvaluateExpression(source.c_str(), options).GetType().GetPointeeType();
}

lldb::SBType child_type(const Program& program, lldb::SBValue& parent, std::string_view name) {
  lldb::SBType& type = program.until_exit().get<ChildTypes>()[name];
  if (!type.IsValid()) {
    type = name == row_type_name
               ? declare_row_type(parent.GetTarget().GetDebugger().GetDummyTarget())
               : parent.GetTarget().FindFirstType(std::string(name).c_str());
  }
  return type;
}

lldb::SBValue to_lldb(const Program& program, lldb::SBValue& parent, const Child& child) {
  if (const auto* element = std::get_if<NativeElement>(&child.content)) {
    return parent.CreateValueFromAddress(child.name.c_str(), element->address,
                                         child_type(program, parent, element->c_type));
  }
  if (const auto* id = std::get_if<NodeId>(&child.content)) {
    NodeId bytes = *id;
    const auto data =
        lldb::SBData::CreateDataFromUInt64Array(lldb::eByteOrderLittle, sizeof bytes, &bytes, 1);
    return parent.CreateValueFromData(child.name.c_str(), data,
                                      child_type(program, parent, row_type_name));
  }
  return shown_value(parent).GetChildMemberWithName(child.name.c_str());
}

}  // namespace

#pragma GCC visibility push(default)
extern "C" {

void* tensorpeek_python_handle(lldb::SBValue* value) { return unowned_handle(*value); }

NodeId tensorpeek_python_open(void* handle) {
  lldb::SBValue value = value_of_handle(handle);
  return entered_for(value,
                     [&](const Request& request) -> Result<NodeId> {
                       const Object object(request.program, to_value(value));
                       return object.type().name() == row_type_name
                                  ? object.read<NodeId>()
                                  : request.open_tree(object.value());
                     })
      .value_or(0);
}

size_t tensorpeek_python_count(void* handle, NodeId id) {
  lldb::SBValue value = value_of_handle(handle);
  return entered_for(
             value,
             [&](const Request& request) -> Result<size_t> { return request.child_count(id); })
      .value_or(0);
}

int64_t tensorpeek_python_index(void* handle, NodeId id, const char* name) {
  lldb::SBValue value = value_of_handle(handle);
  return entered_for(value,
                     [&](const Request& request) -> Result<int64_t> {
                       return static_cast<int64_t>(request.named_child(id, name).value_or(-1));
                     })
      .value_or(-1);
}

void tensorpeek_python_child(void* handle, NodeId id, size_t index, lldb::SBValue* child) {
  lldb::SBValue value = value_of_handle(handle);
  child->Clear();
  std::ignore = entered_for(value, [&](const Request& request) -> Result<void> {
    const Child found = TRY(request.child_at(id, index));
    *child = to_lldb(request.program, value, found);
    child->SetPreferSyntheticValue(false);  // or `v t[1][2]` cannot index the row
    // LLDB keeps a child alive for its parent only if it has this mark.
    if (!std::holds_alternative<RawMember>(found.content))
      child->SetSyntheticChildrenGenerated(true);
    return {};
  });
}

}  // extern "C"
#pragma GCC visibility pop

}  // namespace tensorpeek
