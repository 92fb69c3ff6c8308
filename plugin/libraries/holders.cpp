#include "plugin/libraries/holders.h"

#include <algorithm>

#include "plugin/libraries/libtorch/containers.h"
#include "plugin/libraries/type_erased.h"
#include "plugin/runtime/variants.h"

namespace tensorpeek {
namespace {

/// A saved copy of a tuple has its elements, and that of any other container only points to them.
Result<Object> with_current_items(const Object& container) {
  if (container.value().origin == Value::Origin::saved && !is_tuple(container.type()))
    return elements_not_kept();
  return container.alive();
}

}  // namespace

bool is_box(const Type& type) { return is_ivalue(type) || is_torch_sequence(type); }

Result<Object> unboxed(const Object& object) {
  return is_box(object.type()) ? open_torch_container(object) : object;
}

bool has_items(const Type& type) { return is_map(type) || is_tuple(type); }

Result<KeyedObjects> items_of(const Object& container, size_t most) {
  const Object object = TRY(with_current_items(container));
  const Type& type = object.type();
  if (is_standard_map(type)) return map_items(object, most);
  if (is_map(type)) return torch_dict_items(object, most);
  KeyedObjects items;
  for (int64_t i = 0; i < tuple_size(type); ++i) {
    // An element of an empty class is not a member.
    if (const auto element = tuple_at(object, i)) items.push_back({i, *element});
  }
  return items;
}

Result<Object> item_at(const Object& container, const MapKey& key) {
  constexpr size_t most_searched = 1'000'000;
  const Object object = TRY(with_current_items(container));
  if (is_standard_map(object.type())) return mapped_value(object, key);
  if (is_tuple(object.type())) {
    const auto* index = std::get_if<int64_t>(&key);
    if (index == nullptr) return fail("expected an index into a tuple, found {}", key_text(key));
    return tuple_at(object, *index);
  }
  const KeyedObjects items = TRY(items_of(object, most_searched));
  const auto found = std::ranges::find(items, key, &KeyedObject::key);
  if (found == items.end()) return no_such_key(key, items.size());
  return found->value;
}

}  // namespace tensorpeek
