// Reads arrays whose elements are not one row of objects: nested containers, deques, vectors of
// bits, and tables of row pointers. The results are for `numbers_in`.
#pragma once

#include "plugin/target/object.h"
#include "plugin/tensor/descriptor.h"

namespace tensorpeek {

/// Returns true for a deque, a `std::vector<bool>`, and a sequence with vectors or spans in it.
bool has_separate_rows(const Type& type);

/// Fails if the containers at any one depth differ in size.
Result<Descriptor> describe_nested(const Object& object);

/// Follows `depth` levels of pointers, the first of which lie side by side at `table`. The first
/// `depth` axes count those, and the others are the shape of a row. `array` has the dtype.
Result<Descriptor> describe_row_pointers(const Object& table, size_t depth, Descriptor array,
                                         const Shape& shape);

}  // namespace tensorpeek
