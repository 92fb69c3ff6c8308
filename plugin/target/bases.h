// Searches the base classes of a type.
#pragma once

#include <functional>
#include <optional>

#include "plugin/target/type.h"

namespace tensorpeek {

/// Returns the first direct or indirect base class that `wanted` accepts, with its offset in
/// `type`.
std::optional<Field> find_base(const Type& type, const std::function<bool(const Type&)>& wanted);

}  // namespace tensorpeek
