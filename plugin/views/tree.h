// Presents a tensor as the tree that a variables pane shows: rows, and then elements. A row has no
// type in the program, so the nodes are kept here until the next stop and a host holds their ids.
#pragma once

#include <string>
#include <variant>

#include "plugin/target/object.h"
#include "plugin/views/options.h"

namespace tensorpeek {

using NodeId = uint64_t;

/// Locates an element that the debugger can show and edit by itself.
struct NativeElement {
  Address address;
  std::string_view c_type;
};

/// Marks a child that is the tensor object's data member of the same name.
struct RawMember {};

struct Child {
  std::string name;
  std::variant<NodeId, NativeElement, RawMember> content;
};

/// Creates the root node for a tensor, or for a pointer to one.
NodeId open_tree(const Object& object);

/// Returns the number of children, which is at most a few hundred. This reads no elements.
size_t child_count(const Program& program, NodeId id);

Result<Child> child_at(const Program& program, NodeId id, size_t index);

/// Returns the index of `grad`, or of a raw member, among the children.
std::optional<size_t> named_child(const Program& program, NodeId id, std::string_view name);

std::string node_text(const Program& program, const Options& options, NodeId id);

}  // namespace tensorpeek
