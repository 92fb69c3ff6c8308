// Module      { vptr; weak_ptr self; OrderedDict parameters, buffers, children; }
// The values are Tensors, and for the children `shared_ptr<Module>`s. A user's debug information
// often lacks these members, so they are read by offset. The three descriptions, which are always
// the same words, confirm the layout and show which of libstdc++'s two strings is in use.

#include "plugin/libraries/libtorch/module.h"

#include <algorithm>
#include <array>
#include <set>

#include "formatter/base/text.h"
#include "plugin/libraries/libtorch/containers.h"
#include "plugin/libraries/libtorch/standard_library.h"
#include "plugin/libraries/libtorch/tensor_impl.h"
#include "plugin/runtime/pointer_like.h"
#include "plugin/runtime/rtti.h"
#include "plugin/runtime/variants.h"
#include "plugin/target/bases.h"

namespace tensorpeek {
namespace {

using State = std::vector<std::pair<std::string, Object>>;

constexpr Address first_dict = 24, vector_size = 24;
constexpr size_t dict_of_children = 2;
constexpr size_t most_module_entries = 100'000;
constexpr int deepest_module = 64;

Address dict_at(Address module, const StandardSizes& sizes, size_t index) {
  return module + first_dict + (index * (sizes.unordered_map + vector_size + sizes.string));
}

/// Returns the sizes that the module is laid out with, or nothing if no module is at the address.
std::optional<StandardSizes> sizes_in(const Program& program, Address module) {
  constexpr auto descriptions =
      std::to_array<std::string_view>({"Parameter", "Buffer", "Submodule"});
  for (const StandardSizes& sizes : torch_standard_sizes(program)) {
    const auto description_of = [&](size_t dict) {
      return torch_string_at(program, dict_at(module, sizes, dict + 1) - sizes.string, 16);
    };
    size_t found = 0;
    while (found < 3 && description_of(found).value_or("") == descriptions[found]) ++found;
    if (found == 3) return sizes;
  }
  return std::nullopt;
}

Result<KeyedObjects> registered_in(const Program& program, Address module, size_t dict) {
  const auto sizes = sizes_in(program, module);
  if (!sizes) return fail("corrupt module: {:#x} holds no torch::nn::Module", module);
  return ordered_dict_items(program, dict_at(module, *sizes, dict),
                            dict == dict_of_children ? module_holder_type() : torch_tensor_type(),
                            most_module_entries);
}

Result<void> add_state(const Program& program, Address module, const std::string& prefix, int depth,
                       size_t& visited, State& state) {
  if (depth > deepest_module) return fail("corrupt module: {:#x} contains itself", module);
  const Address undefined = TRY(torch_layout(program)).undefined;
  for (size_t dict = 0; dict <= dict_of_children; ++dict) {
    for (const auto& [key, value] : TRY(registered_in(program, module, dict))) {
      if (++visited > most_module_entries)
        return fail("the module has over {} tensors and children", most_module_entries);
      const std::string name = prefix + std::get<std::string>(key);
      const auto target = TRY(value.read<Address>());
      if (dict == dict_of_children) {
        TRY(add_state(program, target, name + '.', depth + 1, visited, state));
      } else if (target != undefined) {
        state.emplace_back(name, value);
      }
    }
  }
  return {};
}

/// Looks for a registered tensor or child among the module's own members, of which `count` are
/// expected. Those come before Module where it is a virtual base, as in older releases. Otherwise
/// they follow it, and as the object's size is not known, the search ends with the last expected.
Result<bool> is_held_by_member(const Program& program, Address module, const Object& registered,
                               bool is_child, int64_t count) {
  constexpr Address most_member_bytes = 2048;
  // Two holders of one module may point to different bases, but have the same counts.
  const Address key = is_child ? 8 : 0;
  const auto wanted = TRY(registered.read<Address>(static_cast<int64_t>(key)));
  const Address to_start = TRY(program.read<Address>(TRY(program.read<Address>(module)) - 16));
  const Address begin =
      to_start != 0 ? module + to_start
                    : dict_at(module, sizes_in(program, module).value_or(StandardSizes{}), 3);
  const Address bytes = to_start != 0 ? std::min(-to_start, most_member_bytes) : most_member_bytes;
  const Address undefined = TRY(torch_layout(program)).undefined;
  for (Address at = begin; at - begin < bytes && count > 0; at += sizeof(Address)) {
    if (at != registered.value().address && program.read<Address>(at + key) == wanted) return true;
    const Address target = program.read<Address>(at).value_or(undefined);
    if (to_start == 0 && target != undefined &&
        (is_child ? sizes_in(program, target).has_value()
                  : load_torch_impl(program, target).has_value()))
      --count;
  }
  return false;
}

bool is_or_derives_from(const Type& type, std::string_view family) {
  const auto is_it = [&](const Type& candidate) { return candidate.family() == family; };
  return is_it(type) || find_base(type, is_it);
}

bool is_hidden_class_of_nn(const Type& type) {
  return type.size() == 0 && type.family().starts_with("torch::nn::");
}

}  // namespace

bool may_be_module(const Type& type) {
  const auto is_module = [](const Type& candidate) {
    const std::string& family = candidate.family();
    return family == "torch::nn::Module" || family == "torch::nn::Cloneable" ||
           (is_hidden_class_of_nn(candidate) && family.find("Impl") != npos);
  };
  return is_module(type) || find_base(type, is_module);
}

bool is_module_holder(const Type& type) {
  return is_or_derives_from(type, "torch::nn::ModuleHolder") ||
         (is_hidden_class_of_nn(type) && !may_be_module(type) &&
          type.family().find("Option") == npos);
}

Result<Object> held_module(const Object& holder) {
  if (auto module = pointee(holder)) return module;
  const auto address = TRY(TRY(holder.alive()).read<Address>());
  if (address == 0) return fail("null pointer");
  static const TypePtr type = type_named("torch::nn::Module");
  return Object(holder.program(), {type, address});
}

std::optional<Address> as_torch_module(const Object& object) {
  const Program& program = object.program();
  const auto address = object.address();
  if (!address || object.type().kind() != Type::Kind::record) return std::nullopt;
  // A virtual base may be anywhere in the object. Its vtable gives the distance back to the start,
  // which tells it from a module that is only a member.
  constexpr int64_t farthest_base = 4096;
  if (program.read<int64_t>(program.read<Address>(*address).value_or(0) - 16).value_or(1) > 0)
    return std::nullopt;
  const int64_t size =
      object.type().size() == 0 ? farthest_base : std::min(object.type().size(), farthest_base);
  for (int64_t offset = 0; offset < size; offset += 8) {
    const Address vtable = program.read<Address>(*address + offset).value_or(0);
    const bool is_base = offset == 0 || program.read<int64_t>(vtable - 16) == -offset;
    if (is_base && sizes_in(program, *address + offset)) return *address + offset;
  }
  return std::nullopt;
}

Result<State> state_of_module(const Program& program, Address module) {
  State state;
  size_t visited = 0;
  TRY(add_state(program, module, "", 0, visited, state));
  return state;
}

Result<std::optional<Object>> registered_member(const Program& program, Address module,
                                                std::string_view name) {
  const Address undefined = TRY(torch_layout(program)).undefined;
  for (const bool is_child : {false, true}) {
    KeyedObjects items = TRY(registered_in(program, module, is_child ? dict_of_children : 0));
    if (!is_child)
      std::ranges::copy(TRY(registered_in(program, module, 1)), std::back_inserter(items));
    const auto item = std::ranges::find(items, MapKey(std::string(name)), &KeyedObject::key);
    if (item == items.end()) continue;
    // Assigning to a member, as in tying weights, does not change what is registered.
    const auto is_defined = [&](const KeyedObject& one) {
      return one.value.read<Address>() != undefined;
    };
    if (!is_defined(*item))
      return fail(R"("{}" was registered as undefined, and the debug information lacks the member)",
                  printable(name));
    if (TRY(is_held_by_member(program, module, item->value, is_child,
                              std::ranges::count_if(items, is_defined))))
      return item->value;
    return fail(
        R"(the debug information lacks its members, and none of them is the registered "{0}": )"
        R"(write ["{0}"] for that)",
        printable(name));
  }
  return std::nullopt;
}

bool is_module_list(const Program& program, Address module) {
  const auto found = class_of_object(program, module);
  return found && (found->name() == "torch::nn::SequentialImpl" ||
                   found->name() == "torch::nn::ModuleListImpl");
}

Result<Object> child_of_module(const Program& program, Address module, int64_t index) {
  const KeyedObjects children = TRY(registered_in(program, module, dict_of_children));
  // `ModuleList::insert` registers the wrong modules, and leaves one of them there twice.
  const auto list = class_of_object(program, module);
  std::set<Address> seen;
  for (const KeyedObject& child : children) {
    if (seen.insert(TRY(child.value.read<Address>())).second || !list ||
        list->name() != "torch::nn::ModuleListImpl")
      continue;
    return fail(
        R"(a module is registered twice, as after insert(), so the list's order is not known: write ["0.weight"] for what is registered)");
  }
  return children[TRY(checked_index(index, std::ssize(children)))].value;
}

}  // namespace tensorpeek
