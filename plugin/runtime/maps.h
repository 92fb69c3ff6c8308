// Looks up a key in a `std::map` or `std::unordered_map` by reading its nodes.
#pragma once

#include <string>
#include <variant>

#include "plugin/target/object.h"

namespace tensorpeek {

using MapKey = std::variant<int64_t, std::string>;

bool is_map(const Type& type);

/// Reads an integer, an enumerator, a `std::string` or a C string as a key for `map`.
Result<MapKey> key_from(const Object& object, const Object& map);

Result<Object> mapped_value(const Object& map, const MapKey& key);

/// Returns each key as text, with its value, in the order of the keys.
Result<std::vector<std::pair<std::string, Object>>> map_entries(const Object& map);

}  // namespace tensorpeek
