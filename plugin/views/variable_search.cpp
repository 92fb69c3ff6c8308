#include "plugin/views/variable_search.h"

#include <algorithm>
#include <array>
#include <set>

#include "formatter/base/text.h"
#include "plugin/libraries/arrays/structs.h"
#include "plugin/libraries/describe.h"
#include "plugin/libraries/element_buffer.h"
#include "plugin/libraries/holders.h"
#include "plugin/libraries/libtorch/module.h"
#include "plugin/libraries/registry.h"
#include "plugin/libraries/type_erased.h"
#include "plugin/runtime/containers.h"
#include "plugin/runtime/pointer_like.h"
#include "plugin/runtime/variants.h"

namespace tensorpeek {
namespace {

constexpr int deepest_member = 4;
constexpr size_t most_sorted_items = 10'000;

/// Returns what a pointer, a reference or a smart pointer points to, or null for any other type.
TypePtr pointed_type(const Type& type) {
  if (is_smart_pointer(type)) return type.template_argument(0);
  return type.kind() == Type::Kind::pointer || type.kind() == Type::Kind::reference ? type.target()
                                                                                    : nullptr;
}

/// The debug information may have only the names of the arguments of libtorch's containers.
bool names_tensors(const Type& type) {
  return std::ranges::any_of(
      std::array{"at::Tensor", "c10::IValue", "c10::ivalue::Tuple", "torch::nn::"},
      [&](std::string_view name) { return type.name().find(name) != npos; });
}

/// Whether a value of this type could hold a tensor that the search would reach.
bool may_hold_tensor(const Registry& registry, const TypePtr& type, int depth) {
  if (!type || depth > deepest_member) return false;
  if (type->kind() < Type::Kind::pointer) return false;
  if (registry.is_tensor(type) || may_be_module(*type) || is_module_holder(*type)) return true;
  if (type->is_union()) return false;  // nothing says which of its members is alive
  if (const TypePtr target = pointed_type(*type))
    return registry.is_tensor(target) || may_be_module(*target);
  const auto may_hold = [&](const TypePtr& part) {
    return may_hold_tensor(registry, part, depth + 1);
  };
  if (type->kind() == Type::Kind::array) return may_hold(type->target());
  if (is_sequence(*type)) return may_hold(type->template_argument(0));
  if (is_standard_map(*type)) return may_hold(type->template_argument(1));
  if (is_box(*type) || is_map(*type)) return names_tensors(*type);
  if (is_evalue(*type)) return true;
  if (is_tuple(*type) || is_optional(*type))
    return std::ranges::any_of(held_types(*type), may_hold);
  return !type->family().starts_with("std::") &&
         std::ranges::any_of(type->fields(), may_hold, &Field::type);
}

class VariableSearch {
 public:
  VariableSearch(const Registry& registry, size_t most) : registry_(registry), most_(most) {}

  std::vector<TensorAtPath> found;

  void add(const Object& object, const std::string& path, int depth,
           std::string_view separator = ".") {
    if (found.size() >= most_ || !may_hold_tensor(registry_, object.value().type, depth)) return;
    if (const auto added = add_checked(object, path, depth, separator); !added)
      found.push_back({path, failure(added.error())});
  }

 private:
  Result<void> add_checked(const Object& outer, const std::string& path, int depth,
                           std::string_view separator) {
    const Type& type = outer.type();
    if (registry_.is_tensor(outer.value().type)) return add_tensor(TRY(outer.alive()), path);
    if (pointed_type(type) || is_module_holder(type))
      return add_target(TRY(outer.alive()), path, depth);
    if (is_optional(type)) {
      if (const auto value = pointee(TRY(outer.alive())))
        add(*value, path, depth + 1, is_variant(type) ? "." : "->");
      return {};
    }
    const Object object = TRY(unboxed(outer));
    if (is_ivalue(object.type())) {
      const auto tensor = unwrap_type_erased(object);
      return tensor ? add_tensor(*tensor, path) : Result<void>();
    }
    if (is_sequence(object.type())) return add_elements(object, path, depth);
    if (has_items(object.type()) && !is_pair(object.type()))
      return add_items(TRY(items_of(object, most_sorted_items)), path, depth);

    // The members of a class are checked one by one, as a constructor may be part of the way
    // through.
    if (depth == 0 && separator != "->") TRY(object.alive());
    if (const auto module = may_be_module(type) ? as_torch_module(object) : std::nullopt)
      TRY(add_state(object.program(), *module, path));
    add_members(object, path, depth, separator);
    return {};
  }

  /// A tensor is left out if it has been listed under the name that a module has for it.
  Result<void> add_tensor(const Object& tensor, const std::string& path) {
    if (tensor.type().name() != "at::Tensor" || !registered_.contains(TRY(tensor.read<Address>())))
      found.push_back({path, describe(tensor)});
    return {};
  }

  Result<void> add_target(const Object& pointer, const std::string& path, int depth) {
    const Type& type = pointer.type();
    const bool is_reference = type.kind() == Type::Kind::reference;
    const Object target = TRY(is_module_holder(type) ? held_module(pointer)
                                                     : TRY(unwrap_pointer(pointer)).dereference());
    add(TRY(target.alive()), path, registry_.is_tensor(target.value().type) ? depth : depth + 1,
        is_reference ? "." : "->");
    return {};
  }

  Result<void> add_state(const Program& program, Address module, const std::string& path) {
    KeyedObjects unlisted;
    for (const auto& [name, tensor] : TRY(state_of_module(program, module))) {
      if (!registered_.contains(TRY(tensor.read<Address>()))) unlisted.push_back({name, tensor});
    }
    TRY(add_items(unlisted, path, 0));
    for (const KeyedObject& item : unlisted) registered_.insert(TRY(item.value.read<Address>()));
    return {};
  }

  void add_members(const Object& object, const std::string& path, int depth,
                   std::string_view separator) {
    for (const Field& field : object.type().fields()) {
      const Object member = object.part(field.offset, field.type);
      if (!field.name.empty()) {
        add(member, path + std::string(separator) + printable(field.name), depth + 1);
      } else if (!field.type->family().starts_with("torch::nn::")) {
        add(member, path, depth + 1, separator);
      }
    }
  }

  Result<void> add_elements(const Object& container, const std::string& path, int depth) {
    const Sequence sequence = TRY(as_sequence(container));
    // A long array of small tensors is one row, whose counts then cover all of it.
    if (sequence.size > listed_elements &&
        contents_of(container.program(), sequence.first.value().type)) {
      Descriptor array = TRY(stored_in(container, Layout::row_major({sequence.size})));
      array.library = "container";
      found.push_back({path, numbers_in(container.program(), array)});
      return {};
    }
    for (int64_t i = 0; i < std::min(sequence.size, listed_elements); ++i)
      add(TRY(sequence.at(i)), fmt::format("{}[{}]", path, i), depth + 1);
    add_remainder(path, sequence.size);
    return {};
  }

  Result<void> add_items(const KeyedObjects& items, const std::string& path, int depth) {
    for (const auto& [key, value] :
         std::span(items).first(std::min<int64_t>(std::ssize(items), listed_elements)))
      add(value, fmt::format("{}[{}]", path, key_text(key)), depth + 1);
    add_remainder(path, std::ssize(items));
    return {};
  }

  void add_remainder(const std::string& path, int64_t size) {
    if (size > listed_elements)
      found.push_back({path + "[...]", fail("{} more", size - listed_elements)});
  }

  const Registry& registry_;
  size_t most_;
  /// These are the TensorImpls of the modules that have been listed.
  std::set<Address> registered_;
};

}  // namespace

std::vector<TensorAtPath> tensors_in_variable(const Object& variable, const std::string& name,
                                              std::string_view separator, size_t most) {
  VariableSearch search(registry_of(variable.program()), most);
  search.add(variable, name, 0, separator);
  return std::move(search.found);
}

}  // namespace tensorpeek
