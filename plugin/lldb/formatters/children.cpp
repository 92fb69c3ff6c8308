// LLDB takes synthetic children only from a Python class. The one in tensorpeek_lldb.py calls
// these.

#include <lldb/API/SBDeclaration.h>

#include <algorithm>
#include <map>

#include "plugin/lldb/formatters/child_values.h"
#include "plugin/lldb/formatters/unowned.h"
#include "plugin/lldb/state.h"
#include "plugin/views/tree.h"

namespace tensorpeek {
namespace {

// To LLDB, `t[5]` is the sixth child, which may be a range or a raw member, and `pointer[5]` is
// another object. So each node has a hidden child `at`, for which `t.at[5]` is always index 5.
constexpr std::string_view axis_name = "at";

// LLDB asks for a child by its position, which need not be one that is listed. An IDE finds a child
// by its name in order to set it, and then gets the position `first_edit` further on.
constexpr size_t axis_position = 1 << 20, first_edit = axis_position + 1;

/// Holds what comes before a child's name in its expression. Both are empty if there is none.
struct Prefix {
  std::string of_named, of_indexed;
  bool is_axis = false;
};
struct Prefixes : std::map<NodeId, Prefix> {};

bool is_axis(const Program& program, NodeId id) {
  const Prefixes& prefixes = program.until_next_stop().get<Prefixes>();
  const auto found = prefixes.find(id);
  return found != prefixes.end() && found->second.is_axis;
}

/// Returns a variable path that leads to the value, or an empty string. No other expression will
/// do, because LLDB's compiler knows no synthetic children.
std::string variable_path(lldb::SBValue& value) {
  std::string path = expression_path(value);
  if (node_in(value)) return path;
  // LLDB writes `p[3]` as `*(p)`, or in a vector as `p->[3]`.
  const std::string_view name = text_of(value.GetName());
  if (path.starts_with("*(") && path.ends_with(')'))
    path = path.substr(2, path.size() - 3).append(name.starts_with('[') ? name : "[0]");
  for (size_t at = 0; (at = path.find("->[")) != npos;) path.erase(at, 2);
  // Another provider may have given the value any name, and an inner variable may hide its own.
  lldb::SBValue found =
      frame_of(value).GetValueForVariablePath(path.c_str(), lldb::eNoDynamicValues);
  found.SetPreferSyntheticValue(false);
  const bool is_same = found.IsValid() && found.GetLoadAddress() == value.GetLoadAddress() &&
                       text_of(found.GetTypeName()) == text_of(value.GetTypeName());
  return is_same ? path : "";
}

lldb::SBValue to_lldb(const Program& program, lldb::SBValue& parent, NodeId id,
                      const Child& child) {
  Prefixes& prefixes = program.until_next_stop().get<Prefixes>();
  const auto [entry, is_new] = prefixes.try_emplace(id);
  Prefix& prefix = entry->second;
  if (const std::string path = is_new ? variable_path(parent) : ""; !path.empty()) {
    prefix.of_named = path + (parent.TypeIsPointerType() ? "->" : ".");
    prefix.of_indexed = fmt::format("{}{}", prefix.of_named, axis_name);
  }
  if (child.kind == Child::Kind::range || child.name == axis_name)
    prefixes[child.node] = {"", prefix.of_indexed, child.name == axis_name};
  if (child.kind == Child::Kind::range) return child_value(program, parent, "", child);
  return child_value(program, parent,
                     child.kind == Child::Kind::indexed ? prefix.of_indexed : prefix.of_named,
                     child);
}

Result<Child> child_for(const Program& program, NodeId id, size_t position) {
  if (position < axis_position || is_axis(program, id)) return child_at(program, id, position);
  if (position >= first_edit) return child_at(program, id, position - first_edit);
  return Child{Child::Kind::named, std::string(axis_name), TRY(open_axis(program, id))};
}

}  // namespace

#pragma GCC visibility push(default)
extern "C" {

void* tensorpeek_python_handle(lldb::SBValue* value) { return unowned_handle(*value); }

/// Returns the node, with the number of its children and whether they may be listed.
NodeId tensorpeek_python_open(void* handle, uint32_t* count, bool* is_listed) {
  lldb::SBValue value = value_of_handle(handle);
  return entered_for(value,
                     [&](const Request& request) -> Result<NodeId> {
                       const auto held = node_in(value);
                       const NodeId id = held ? *held : request.open_tree(to_value(value));
                       *count = std::min<size_t>(request.child_count(id), INT32_MAX);
                       *is_listed = *count > 0 && !is_axis(request.program, id);
                       return id;
                     })
      .value_or(0);
}

int64_t tensorpeek_python_index(void* handle, NodeId id, const char* name) {
  lldb::SBValue value = value_of_handle(handle);
  return entered_for(value,
                     [&](const Request& request) -> Result<int64_t> {
                       if (name == axis_name && !is_axis(request.program, id)) return axis_position;
                       const auto position = request.named_child(id, name);
                       if (!position) return -1;
                       const bool is_element =
                           TRY(request.child_at(id, *position)).dtype != nullptr;
                       return static_cast<int64_t>(*position + (is_element ? first_edit : 0));
                     })
      .value_or(-1);
}

/// Returns true if the caller must keep the child alive, which LLDB does only for a value that has
/// no expression of its own.
bool tensorpeek_python_child(void* handle, NodeId id, size_t position, lldb::SBValue* result) {
  lldb::SBValue value = value_of_handle(handle);
  result->Clear();
  return entered_for(value,
                     [&](const Request& request) -> Result<bool> {
                       const Program& program = request.program;
                       const Child child = TRY(child_for(program, id, position));
                       if (child.kind == Child::Kind::raw_member) {
                         *result = shown_value(value).GetChildMemberWithName(child.name.c_str());
                         result->SetPreferSyntheticValue(false);
                         return false;
                       }
                       const bool is_for_edit = position >= first_edit && !is_axis(program, id);
                       const auto edit =
                           is_for_edit ? edit_value(request, value, child) : std::nullopt;
                       *result = edit ? *edit : to_lldb(program, value, id, child);
                       return true;
                     })
      .value_or(false);
}

}  // extern "C"
#pragma GCC visibility pop

}  // namespace tensorpeek
