#include "plugin/views/tree.h"

#include <algorithm>
#include <atomic>
#include <unordered_map>

#include "formatter/array/subscript.h"
#include "formatter/styles/one_line.h"
#include "plugin/libraries/describe.h"
#include "plugin/libraries/type_erased.h"
#include "plugin/runtime/containers.h"
#include "plugin/tensor/math/values.h"
#include "plugin/tensor/sources/storage.h"
#include "plugin/tensor/write.h"
#include "plugin/views/display.h"

namespace tensorpeek {
namespace {

constexpr int64_t longest_ungrouped_axis = 256, leading_indices = 20;
constexpr std::string_view grad_name = "grad", held_name = "tensor", real_name = "real",
                           imag_name = "imag";
// Gradients can form a cycle, and an IDE may expand every node, so their depth is limited.
constexpr int deepest_grad = 3;

struct Node {
  enum class Kind : uint8_t { tensor, row, range, axis, ivalue };

  Kind kind;
  Result<Descriptor> tensor = fail("it is a list");
  /// A list of tensors has its first item and its size instead.
  std::optional<std::pair<Value, int64_t>> list;
  int64_t first_index = 0;  // for a range, its first index in the whole axis
  /// These are the children that follow the rows.
  std::vector<std::string_view> named;
  std::vector<std::string> raw_members;
  NodeId parent = 0;
  bool children_fetched = false;
  int grad_depth = 0;

  /// Returns the size of the outermost axis, or 0 if there are no rows to show.
  int64_t size() const {
    if (list) return list->second;
    if (kind == Kind::ivalue || !tensor || !tensor->no_values_reason.empty()) return 0;
    const Shape& shape = tensor->layout.shape;
    return shape.empty() || element_count(shape) == 0 ? 0 : shape[0];
  }
};

struct Nodes : std::unordered_map<NodeId, Node> {};

NodeId add(const Program& program, Node node) {
  // Ids are never reused, so that an id from an earlier stop finds nothing.
  static std::atomic<NodeId> last_id = 0;
  const NodeId id = ++last_id;
  program.until_next_stop().get<Nodes>().emplace(id, std::move(node));
  return id;
}

Result<Node*> find(const Program& program, NodeId id) {
  auto& nodes = program.until_next_stop().get<Nodes>();
  const auto found = nodes.find(id);
  if (found == nodes.end()) return fail("the program has run since this row was listed");
  return &found->second;
}

Node tensor_node(Result<Descriptor> tensor, int grad_depth = 0) {
  if (tensor && grad_depth == deepest_grad) tensor->grad = nullptr;
  Node node{.kind = Node::Kind::tensor, .tensor = std::move(tensor), .grad_depth = grad_depth};
  if (node.tensor && node.tensor->grad) node.named.emplace_back(grad_name);
  return node;
}

Node root_node(const Object& object) {
  if (!is_holder(object.type())) return tensor_node(describe(object));
  if (is_ivalue(object.type())) {
    Node node{.kind = Node::Kind::ivalue, .tensor = unwrap_type_erased(object).and_then(describe)};
    if (node.tensor) node.named.push_back(held_name);
    return node;
  }
  const auto items = as_sequence(object);
  if (!items) return tensor_node(failure(items.error()));
  return {.kind = Node::Kind::tensor, .list = std::pair(items->first.value(), items->size)};
}

/// Selects `count` indices, from `first`, of a node's outermost axis.
struct Group {
  int64_t first, count;
};

/// Returns the smallest of 100, 200, 500, 1000, ... that splits `size` into at most `most` ranges.
int64_t round_span(int64_t size, int64_t most) {
  for (int64_t power = 100;; power *= 10) {
    for (const int64_t factor : {1, 2, 5}) {
      if ((size - 1) / (power * factor) < most) return power * factor;
    }
  }
}

/// Splits a node's outermost axis into children. LLDB takes `t[5]` to mean the sixth child, so a
/// long axis lists its first indices singly, followed by ranges. The total stays under 100, above
/// which VS Code would add ranges of its own.
class Groups {
 public:
  explicit Groups(const Node& node)
      : size_(node.size()), start_(node.first_index), singles_(size_) {
    if (size_ <= longest_ungrouped_axis || node.kind == Node::Kind::axis) return;
    const bool is_range = node.kind == Node::Kind::range;
    singles_ = is_range ? 0 : leading_indices;
    span_ = round_span(size_, is_range ? 100 : 64);
  }

  size_t size() const {
    return singles_ == size_ ? size_ : singles_ + span_of(size_ - 1) - span_of(singles_) + 1;
  }

  Group operator[](size_t position) const {
    const int64_t range = static_cast<int64_t>(position) - singles_;
    if (range < 0) return {static_cast<int64_t>(position), 1};
    const int64_t first = std::max(((span_of(singles_) + range) * span_) - start_, singles_);
    return {first, std::min(span_ - ((start_ + first) % span_), size_ - first)};
  }

  std::string name(size_t position) const {
    const auto [first, count] = (*this)[position];
    return count == 1 ? fmt::format("[{}]", start_ + first)
                      : fmt::format("[{}..{}]", start_ + first, start_ + first + count - 1);
  }

 private:
  int64_t span_of(int64_t index) const { return (start_ + index) / span_; }

  int64_t size_, start_, singles_, span_ = 1;
};

Result<Descriptor> view_of(const Descriptor& tensor, const Group& group) {
  const Subscript subscript = group.count == 1
                                  ? Subscript{group.first}
                                  : Subscript{Slice{group.first, group.first + group.count}};
  Descriptor view = tensor;
  view.layout = TRY(apply_subscript(tensor.layout, subscript, tensor.dtype->name));
  return view;
}

std::optional<Address> host_address(const Program& program, const Descriptor& element) {
  if (element.device.kind != Device::Kind::cpu || element.dtype->block_size > 1)
    return std::nullopt;
  const auto address = program_address(element, element.layout.offset);
  return address && program.read<std::byte>(*address) ? address : std::nullopt;
}

/// Completes a child that is a row or an element of `parent`.
Child with_row(const Program& program, Child child, NodeId parent, Descriptor view) {
  Node node{.kind = Node::Kind::row, .tensor = std::move(view), .parent = parent};
  if (node.tensor->layout.rank() == 0) {
    const auto address = host_address(program, *node.tensor);
    if (node.tensor->dtype->kind != DType::Kind::complex) {
      child.dtype = node.tensor->dtype;
      child.address = address;
    } else if (address) {
      node.named = {real_name, imag_name};
    }
  }
  child.node = add(program, std::move(node));
  return child;
}

Result<Child> row_child(const Program& program, NodeId id, const Node& node, size_t position) {
  const Groups groups(node);
  const Group group = groups[position];
  Child child{group.count > 1 ? Child::Kind::range : Child::Kind::indexed, groups.name(position)};
  Node part{.kind = Node::Kind::range, .first_index = node.first_index + group.first, .parent = id};
  if (node.list) {
    const Object item =
        TRY((Sequence{{program, node.list->first}, node.list->second}.at(group.first)));
    part.list.emplace(item.value(), group.count);
    if (group.count == 1) part = tensor_node(describe(item));
  } else {
    part.tensor = TRY(view_of(*node.tensor, group));
    if (group.count == 1) return with_row(program, std::move(child), id, *std::move(part.tensor));
  }
  child.node = add(program, std::move(part));
  return child;
}

Child child_named(const Program& program, NodeId id, const Node& node, std::string_view name) {
  Child child{Child::Kind::named, std::string(name)};
  if (name == real_name || name == imag_name) {
    Descriptor part = *node.tensor;
    part.dtype = &part_dtype(*part.dtype);
    part.layout.offset = (2 * part.layout.offset) + (name == imag_name ? 1 : 0);
    return with_row(program, std::move(child), id, std::move(part));
  }
  child.node = add(program, name == held_name ? tensor_node(node.tensor)
                                              : tensor_node(describe_grad(program, *node.tensor),
                                                            node.grad_depth + 1));
  return child;
}

// Copies the elements for all of a node's rows from the device at once, so each row hits the cache.
void fetch_children(const Program& program, Node& parent, DeviceAccess access) {
  if (parent.tensor->device.kind != Device::Kind::cuda || parent.kind == Node::Kind::axis ||
      std::exchange(parent.children_fetched, true))
    return;
  std::vector<Run> runs;
  const Groups groups(parent);
  for (size_t i = 0; i < groups.size(); ++i) {
    if (const auto view = view_of(*parent.tensor, groups[i])) {
      const auto more = selected_runs(view->layout, select_for_one_line(view->layout.shape));
      runs.insert(runs.end(), more.begin(), more.end());
    }
  }
  std::ignore = read_runs(program, *parent.tensor, runs, access);
}

}  // namespace

NodeId open_tree(const Object& object) {
  Node root = root_node(object);
  const TypePtr type = object.type().target() ? object.type().target() : object.value().type;
  root.raw_members = member_names(*object.program().intern(type));
  return add(object.program(), std::move(root));
}

NodeId open_tree(const Program& program, Descriptor tensor) {
  return add(program, tensor_node(std::move(tensor)));
}

Result<NodeId> open_axis(const Program& program, NodeId id) {
  const Node& node = *TRY(find(program, id));
  if (node.size() == 0 || node.kind == Node::Kind::range) return fail("it has no whole axis");
  return add(program, {Node::Kind::axis, node.tensor, node.list});
}

size_t child_count(const Program& program, NodeId id) {
  const auto node = find(program, id);
  return node ? Groups(**node).size() + (*node)->named.size() + (*node)->raw_members.size() : 0;
}

Result<Child> child_at(const Program& program, NodeId id, size_t index) {
  const Node& node = *TRY(find(program, id));
  const size_t rows = Groups(node).size();
  if (index < rows) return row_child(program, id, node, index);
  if (index - rows < node.named.size())
    return child_named(program, id, node, node.named[index - rows]);
  const size_t member = index - rows - node.named.size();
  if (member >= node.raw_members.size()) return fail("there is no child {}", index);
  return Child{Child::Kind::raw_member, node.raw_members[member]};
}

std::optional<size_t> named_child(const Program& program, NodeId id, std::string_view name) {
  const auto found = find(program, id);
  if (!found || (*found)->kind == Node::Kind::axis) return std::nullopt;
  const Node& node = **found;
  const Groups groups(node);
  std::vector<std::string> names(groups.size());
  for (size_t i = 0; i < groups.size(); ++i) names[i] = groups.name(i);
  names.insert(names.end(), node.named.begin(), node.named.end());
  names.insert(names.end(), node.raw_members.begin(), node.raw_members.end());
  const auto match = std::ranges::find(names, name);
  return match == names.end() ? std::nullopt : std::optional<size_t>(match - names.begin());
}

std::string node_text(const Program& program, const Options& options, NodeId id) {
  const auto found = find(program, id);
  if (!found) return fmt::format("<{}>", found.error().message);
  const Node& node = **found;
  if (node.list) return list_summary(node.size());
  if (!node.tensor) return fmt::format("<{}>", node.tensor.error().message);
  if (node.kind != Node::Kind::row && node.kind != Node::Kind::range) {
    return one_line_form(program, *node.tensor, options, device_access(options, false));
  }

  const DeviceAccess access = device_access(options, true);
  if (const auto parent = find(program, node.parent)) fetch_children(program, **parent, access);
  const std::string values = values_line(program, *node.tensor, options, access);
  // LLDB may show a range under the name of a single index, so the text says where it starts.
  return node.kind == Node::Kind::range ? fmt::format("from {}: {}", node.first_index, values)
                                        : values;
}

Result<void> set_element(const Program& program, NodeId id, double value) {
  const Node& node = *TRY(find(program, id));
  if (node.kind != Node::Kind::row || node.tensor->layout.rank() > 0)
    return fail("only an element can be edited here: 'tensor write' sets several");
  return write_elements({program, DeviceAccess::forbidden}, *node.tensor, constant(value));
}

}  // namespace tensorpeek
