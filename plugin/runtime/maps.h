// Looks up a key in a `std::map` or `std::unordered_map` by reading its nodes.
#pragma once

#include <string>
#include <variant>

#include "plugin/target/object.h"

namespace tensorpeek {

using MapKey = std::variant<int64_t, std::string>;

struct KeyedObject {
  MapKey key;
  Object value;
};
using KeyedObjects = std::vector<KeyedObject>;

/// Writes the key as it is typed in a subscript.
std::string key_text(const MapKey& key);
Failure no_such_key(const MapKey& key, size_t count);
Failure too_many_items(size_t most);

/// Returns true for a container with keys. Those of libtorch have readers of their own, and the
/// functions below take only the standard ones.
bool is_map(const Type& type);
bool is_standard_map(const Type& type);

/// Reads an integer, an enumerator, a `std::string` or a C string as a key for `map`.
Result<MapKey> key_from(const Object& object, const Object& map);

Result<Object> mapped_value(const Object& map, const MapKey& key);

/// Returns the items in the order of their keys. Fails if there are over `most`.
Result<KeyedObjects> map_items(const Object& map, size_t most);

}  // namespace tensorpeek
