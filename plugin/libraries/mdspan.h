// Reads the layouts of mdspan, on which other libraries build their own arrays.
#pragma once

#include "formatter/array/layout.h"
#include "plugin/target/object.h"

namespace tensorpeek {

/// `view` has the template arguments of an mdspan: an element, extents, a layout and an accessor.
Result<void> check_mdspan_layout(const Type& view);

/// `holder` is the layout's mapping, or any object that has no other arrays of integers.
Result<Layout> mdspan_layout(const Type& view, const Object& holder);

}  // namespace tensorpeek
