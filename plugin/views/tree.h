// A tensor as a pane shows it: rows, then elements. Rows have no type in the program, so the core
// keeps them until the next stop, and a host carries only their ids.
#pragma once

#include <string>
#include <variant>

#include "plugin/target/object.h"
#include "plugin/views/options.h"

namespace tensorpeek {

using NodeId = uint64_t;

/// An element that the debugger can show and edit by itself.
struct NativeElement {
  Address address;
  std::string_view c_type;
};

/// The data member of the tensor object that the child is named after.
struct RawMember {};

struct Child {
  std::string name;
  std::variant<NodeId, NativeElement, RawMember> content;
};

/// The root node for a value of a tensor type, or a pointer to one.
NodeId open_tree(const Object& object);

/// A few hundred at most. Reads no elements.
size_t child_count(const Program& program, NodeId id);

Result<Child> child_at(const Program& program, NodeId id, size_t index);

/// The position of `grad` or of a raw member among the children.
std::optional<size_t> named_child(const Program& program, NodeId id, std::string_view name);

std::string node_text(const Program& program, const Options& options, NodeId id);

}  // namespace tensorpeek
