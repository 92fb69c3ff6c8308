#include "plugin/views/tree.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <unordered_map>

#include "formatter/array/subscript.h"
#include "formatter/styles/one_line.h"
#include "plugin/libraries/describe.h"
#include "plugin/tensor/sources/storage.h"
#include "plugin/views/display.h"

namespace tensorpeek {
namespace {

constexpr int64_t longest_ungrouped_axis = 256;
constexpr std::string_view grad_name = "grad";
// Gradients can form a cycle, and an IDE may expand every node, so their depth is limited.
constexpr int deepest_grad = 3;

struct Node {
  enum class Kind : uint8_t { tensor, row, range };

  Kind kind;
  Result<Descriptor> tensor;
  int64_t first_index = 0;         // for a range, its first index in the whole axis
  std::vector<std::string> named;  // the names of the children that follow the rows
  NodeId parent = 0;
  bool children_fetched = false;
  int grad_depth = 0;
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

// Splits a node's outermost axis into children. LLDB takes `t[5]` to mean the sixth child, so a
// long axis lists its first indices singly, followed by ranges. The total stays under 100, above
// which VS Code would add ranges of its own.
std::vector<Group> groups(const Node& node) {
  std::vector<Group> result;
  if (!node.tensor || !node.tensor->no_values_reason.empty()) return result;
  const Shape& shape = node.tensor->layout.shape;
  if (shape.empty() || element_count(shape) == 0) return result;
  const int64_t size = shape[0];
  const bool is_range = node.kind == Node::Kind::range;

  int64_t singles = is_range ? 0 : 20;
  if (size <= longest_ungrouped_axis) singles = size;
  int64_t next = 0;
  for (; next < singles; ++next) result.push_back({next, 1});
  const int64_t span = round_span(size, is_range ? 100 : 64);
  for (; next < size; next += result.back().count) {
    result.push_back({next, std::min(span - ((node.first_index + next) % span), size - next)});
  }
  return result;
}

Result<Descriptor> view_of(const Descriptor& tensor, const Group& group) {
  const Subscript subscript = group.count == 1
                                  ? Subscript{group.first}
                                  : Subscript{Slice{group.first, group.first + group.count}};
  Descriptor view = tensor;
  view.layout = TRY(apply_subscript(tensor.layout, subscript, tensor.dtype->name));
  return view;
}

struct NativeType {
  std::string_view dtype, c_type;
};

// 8-bit integers are omitted, because the debuggers would show them as characters.
constexpr auto native_types = std::to_array<NativeType>({
    {"float32", "float"},
    {"float64", "double"},
    {"int16", "short"},
    {"int32", "int"},
    {"int64", "long"},
    {"uint16", "unsigned short"},
    {"uint32", "unsigned int"},
    {"uint64", "unsigned long"},
});

std::optional<NativeElement> as_native(const Program& program, const Descriptor& view) {
  const auto* native = std::ranges::find(native_types, view.dtype->name, &NativeType::dtype);
  if (view.layout.rank() > 0 || native == native_types.end() ||
      view.device.kind != Device::Kind::cpu)
    return std::nullopt;
  const auto address = program_address(view, view.layout.offset);
  if (!address || !program.read<std::byte>(*address)) return std::nullopt;
  return NativeElement{*address, native->c_type};
}

// Copies the elements for all of a node's rows from the device at once, so each row hits the cache.
void fetch_children(const Program& program, Node& parent, DeviceAccess access) {
  if (parent.tensor->device.kind != Device::Kind::cuda ||
      std::exchange(parent.children_fetched, true))
    return;
  std::vector<Run> runs;
  for (const Group& group : groups(parent)) {
    if (const auto view = view_of(*parent.tensor, group)) {
      const auto more = selected_runs(view->layout, select_for_one_line(view->layout.shape));
      runs.insert(runs.end(), more.begin(), more.end());
    }
  }
  std::ignore = read_runs(program, *parent.tensor, runs, access);
}

}  // namespace

NodeId open_tree(const Object& object) {
  Node root = tensor_node(describe(object));
  const TypePtr type = object.type().target() ? object.type().target() : object.value().type;
  std::ranges::move(member_names(*object.program().intern(type)), std::back_inserter(root.named));
  return add(object.program(), std::move(root));
}

size_t child_count(const Program& program, NodeId id) {
  const auto node = find(program, id);
  return node ? groups(**node).size() + (*node)->named.size() : 0;
}

Result<Child> child_at(const Program& program, NodeId id, size_t index) {
  const Node& node = *TRY(find(program, id));
  const std::vector<Group> rows = groups(node);
  if (index >= rows.size() + node.named.size()) return fail("there is no child {}", index);
  if (index >= rows.size()) {
    const std::string& name = node.named[index - rows.size()];
    if (name != grad_name || !node.tensor || !node.tensor->grad) return Child{name, RawMember{}};
    return Child{
        name, add(program, tensor_node(describe_grad(program, *node.tensor), node.grad_depth + 1))};
  }

  const Group& group = rows[index];
  const int64_t first = node.first_index + group.first;
  Descriptor view = TRY(view_of(*node.tensor, group));
  if (group.count > 1) {
    return Child{fmt::format("[{}..{}]", first, first + group.count - 1),
                 add(program, {Node::Kind::range, std::move(view), first, {}, id})};
  }
  std::string name = fmt::format("[{}]", first);
  if (const auto element = as_native(program, view)) return Child{std::move(name), *element};
  return Child{std::move(name), add(program, {Node::Kind::row, std::move(view), 0, {}, id})};
}

std::optional<size_t> named_child(const Program& program, NodeId id, std::string_view name) {
  const auto node = find(program, id);
  if (!node) return std::nullopt;
  const auto& named = (*node)->named;
  const auto found = std::ranges::find(named, name);
  if (found == named.end()) return std::nullopt;
  return groups(**node).size() + (found - named.begin());
}

std::string node_text(const Program& program, const Options& options, NodeId id) {
  const auto found = find(program, id);
  if (!found) return fmt::format("<{}>", found.error().message);
  const Node& node = **found;
  if (!node.tensor) return fmt::format("<{}>", node.tensor.error().message);
  if (node.kind == Node::Kind::tensor) {
    return one_line_form(program, *node.tensor, options, device_access(options, false));
  }

  const DeviceAccess access = device_access(options, true);
  if (const auto parent = find(program, node.parent)) fetch_children(program, **parent, access);
  const std::string values = values_line(program, *node.tensor, options, access);
  // LLDB may show a range under the name of a single index, so the text says where it starts.
  return node.kind == Node::Kind::range ? fmt::format("from {}: {}", node.first_index, values)
                                        : values;
}

}  // namespace tensorpeek
