// Presents a tensor as the tree that a variables pane shows: rows, and then elements. A row has no
// type in the program, so the nodes are kept here until the next stop and a host holds their ids.
#pragma once

#include <string>

#include "plugin/target/object.h"
#include "plugin/tensor/descriptor.h"
#include "plugin/views/options.h"

namespace tensorpeek {

using NodeId = uint64_t;

struct Child {
  enum class Kind : uint8_t {
    /// The object's data member of this name. It has no node.
    raw_member,
    /// A gradient, the tensor in an IValue, or a part of a complex number.
    named,
    /// One index of the parent's outermost axis, such as `[3]`.
    indexed,
    /// Several indices, such as `[100..199]`.
    range
  };

  Kind kind;
  std::string name;
  NodeId node = 0;
  /// This is set for an element that is one real number, integer or bool.
  const DType* dtype = nullptr;
  /// This is set if host memory also holds that element just as it is shown.
  std::optional<Address> address;
};

/// Creates the root node for a tensor, a pointer to one, or a holder (see display.h).
NodeId open_tree(const Object& object);
NodeId open_tree(const Program& program, Descriptor tensor);

/// Creates a node whose children are all the indices of a node's outermost axis, however many. It
/// is for looking one up, and must not be listed.
Result<NodeId> open_axis(const Program& program, NodeId id);

/// Returns the number of children, which is at most a few hundred. This reads no elements.
size_t child_count(const Program& program, NodeId id);

Result<Child> child_at(const Program& program, NodeId id, size_t index);

/// Returns the position of the child that has this name.
std::optional<size_t> named_child(const Program& program, NodeId id, std::string_view name);

std::string node_text(const Program& program, const Options& options, NodeId id);

/// Changes an element in the program, with the checks of `tensor write`.
Result<void> set_element(const Program& program, NodeId id, double value);

}  // namespace tensorpeek
