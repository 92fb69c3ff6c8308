// Reads the standard library's holders of values of several types: variants, tuples and pairs.
#pragma once

#include "plugin/target/object.h"

namespace tensorpeek {

bool is_variant(const Type& type);

/// Returns the value that a variant holds. With `expected`, it must be that alternative.
Result<Object> alternative_of(const Object& variant, std::optional<int64_t> expected = {});

bool is_pair(const Type& type);
/// Returns true for a `std::tuple` or a `std::pair`.
bool is_tuple(const Type& type);
int64_t tuple_size(const Type& type);

/// Checks an index into a container. A negative one counts from the end.
Result<int64_t> checked_index(int64_t index, int64_t size);

Result<Object> tuple_at(const Object& tuple, int64_t index);

/// Returns the types that a variant, a tuple, a pair or an optional is made of.
std::vector<TypePtr> held_types(const Type& type);

}  // namespace tensorpeek
