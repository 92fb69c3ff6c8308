// A map is a tree of nodes, and an unordered map is a list of them. Each node holds a pair. The
// search is linear, because the comparator and the hash function are code in the program.

#include "plugin/runtime/maps.h"

#include <algorithm>
#include <array>
#include <functional>
#include <map>
#include <unordered_set>

#include "formatter/base/text.h"
#include "plugin/runtime/containers.h"
#include "plugin/runtime/strings.h"
#include "plugin/target/type_name.h"

namespace tensorpeek {
namespace {

constexpr size_t max_nodes = 10'000'000;
constexpr size_t max_key_bytes = 4096;

constexpr auto node_families = std::to_array<std::string_view>(
    {"std::_Rb_tree_node", "std::_Hash_node", "std::__tree_node", "std::__hash_node"});
constexpr auto link_names = std::to_array<std::string_view>(
    {"_M_left", "_M_right", "_M_nxt", "__left_", "__right_", "__next_"});

/// Finds the node type from the map's allocator. The links do not name it, as they point to a base
/// class of the node.
TypePtr find_node_type(const Type& type, int depth) {
  if (type.kind() != Type::Kind::record || depth == 0) return nullptr;
  TypePtr node = type.family().ends_with("allocator") ? type.template_argument(0) : nullptr;
  if (node && std::ranges::count(node_families, node->family()) > 0) return node;
  for (const Field& field : type.fields()) {
    if (TypePtr found = find_node_type(*field.type, depth - 1)) return found;
  }
  return nullptr;
}

Result<Object> pair_in(const Object& node) {
  if (auto value = any_member(node, {"__value_.__cc_", "__value_.__cc", "__value_"})) return value;
  const TypePtr pair = node.type().template_argument(0);
  if (!pair) return fail("the debug information does not show what the map's nodes hold");
  return TRY(node.member("_M_storage")).part(0, pair);
}

bool is_string(const Type& type) {
  // Another allocator, such as that of `std::pmr`, takes room before the characters' address.
  const std::string_view allocator = template_argument_of(type.name(), 2);
  return type.family() == "std::basic_string" && template_argument_of(type.name(), 0) == "char" &&
         (allocator.empty() || family_of(allocator) == "std::allocator");
}

/// The members of `map` show which standard library is in use, as those of the string may be
/// missing from the debug information.
Result<std::string> read_text(const Object& string, const Object& map) {
  const bool is_libcxx = map.type().field("__tree_") || map.type().field("__table_");
  return (is_libcxx ? read_libcxx_string : read_libstdcxx_string)(string, max_key_bytes);
}

Result<void> check_key(const Type& expected, const MapKey& key) {
  if (!is_string(expected) && !expected.is_integer()) {
    return fail("expected a map whose keys are integers or std::strings, found keys of {}",
                printable(expected.name()));
  }
  const auto* text = std::get_if<std::string>(&key);
  if (is_string(expected) != (text != nullptr)) {
    return fail("expected a key that is {}, found {}", text != nullptr ? "an integer" : "a string",
                key_text(key));
  }
  if (text != nullptr && text->size() >= max_key_bytes)
    return fail("expected a key of under {} bytes, found a longer one", max_key_bytes);
  return {};
}

}  // namespace

std::string key_text(const MapKey& key) {
  const auto* text = std::get_if<std::string>(&key);
  if (text == nullptr) return std::to_string(std::get<int64_t>(key));
  std::string escaped;
  for (const char c : *text) {
    if (c == '"' || c == '\\') escaped += '\\';
    escaped += c;
  }
  return fmt::format("\"{}\"", printable(escaped));
}

Failure no_such_key(const MapKey& key, size_t count) {
  return fail("the map has no key {} among its {}", key_text(key), count);
}

Failure too_many_items(size_t most) { return fail("it has over {} items: pick one", most); }

bool is_map(const Type& type) {
  return is_standard_map(type) || type.family() == "c10::Dict" ||
         type.family() == "torch::OrderedDict";
}

bool is_standard_map(const Type& type) {
  return type.family() == "std::map" || type.family() == "std::unordered_map";
}

Result<MapKey> key_from(const Object& object, const Object& map) {
  const Type& type = object.type();
  if (is_string(type)) return TRY(read_text(object, map));
  if (type.kind() == Type::Kind::pointer && type.target()->name() == "char")
    return TRY(object.program().read_string(TRY(object.read<Address>()), max_key_bytes));
  return TRY(object.integer());
}

namespace {

/// Calls `visit(key, value)` for each entry until it returns true, and gives the number visited.
Result<size_t> visit_entries(
    const Object& map, const std::function<Result<void>(const Type&)>& check_key_type,
    const std::function<bool(const MapKey&, const Result<Object>&)>& visit) {
  const Program& program = map.program();
  const Object root =
      TRY(any_member(map, {"_M_t._M_impl._M_header._M_parent", "_M_h._M_before_begin._M_nxt",
                           "__tree_.__pair1_.__value_.__left_", "__tree_.__end_node_.__left_",
                           "__table_.__p1_.__value_.__next_", "__table_.__first_node_.__next_"}));
  const TypePtr node_type = find_node_type(map.type(), 10);
  if (!node_type)
    return fail("the debug information lacks the map's nodes: compile with -fstandalone-debug");

  // For an imaginary node at address 0, the address of each member is its offset.
  const Object pair = TRY(pair_in({program, {node_type, 0}}));
  const Value first = TRY(pair.member("first")).value();
  TRY(check_key_type(*first.type));
  std::vector<int64_t> links;
  for (const std::string_view name : link_names) {
    if (const auto link = node_type->field(name)) links.push_back(link->offset);
  }

  std::unordered_set<Address> seen;
  for (std::vector pending{TRY(root.read<Address>())}; !pending.empty();) {
    const Address node = pending.back();
    pending.pop_back();
    if (node == 0) continue;
    if (!seen.insert(node).second) return fail("corrupt map: its nodes form a cycle");
    if (seen.size() > max_nodes) return fail("the map has over {} entries to search", max_nodes);
    if (seen.size() % 1024 == 0 && program.console().is_interrupted()) return fail("interrupted");
    const MapKey key = TRY(key_from({program, {first.type, node + first.address}}, map));
    if (visit(key,
              Object(program, {pair.value().type, node + pair.value().address}).member("second")))
      break;
    for (const int64_t link : links) pending.push_back(TRY(program.read<Address>(node + link)));
  }
  return seen.size();
}

}  // namespace

Result<Object> mapped_value(const Object& map, const MapKey& key) {
  std::optional<Result<Object>> found;
  const size_t count = TRY(visit_entries(
      map, [&](const Type& type) { return check_key(type, key); },
      [&](const MapKey& candidate, const Result<Object>& value) {
        if (candidate == key) found = value;
        return found.has_value();
      }));
  return found ? *found : no_such_key(key, count);
}

Result<KeyedObjects> map_items(const Object& map, size_t most) {
  const auto check_type = [](const Type& type) {
    return check_key(type, is_string(type) ? MapKey("") : MapKey(0));
  };
  std::map<MapKey, Result<Object>> sorted;
  TRY(visit_entries(map, check_type, [&](const MapKey& key, const Result<Object>& value) {
    sorted.emplace(key, value);
    return sorted.size() > most;
  }));
  if (sorted.size() > most) return too_many_items(most);
  KeyedObjects items;
  items.reserve(sorted.size());
  for (const auto& [key, value] : sorted) items.push_back({key, TRY(value)});
  return items;
}

}  // namespace tensorpeek
