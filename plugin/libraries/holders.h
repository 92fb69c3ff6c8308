// The one way into the containers that hold tensors, other than plain sequences. Paths, collections
// and `tensor list` all use it.
#pragma once

#include "plugin/runtime/maps.h"

namespace tensorpeek {

/// Returns true for an IValue, or for a list or a tuple of libtorch's.
bool is_box(const Type& type);

/// Returns a box as the sequence or the map that it holds. Any other object is returned unchanged.
Result<Object> unboxed(const Object& object);

/// Returns true for a map, a dictionary, a `std::tuple` or a `std::pair`.
bool has_items(const Type& type);

/// Fails if there are over `most`.
Result<KeyedObjects> items_of(const Object& container, size_t most);

Result<Object> item_at(const Object& container, const MapKey& key);

}  // namespace tensorpeek
