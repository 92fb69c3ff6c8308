#pragma once

#include <functional>
#include <optional>

#include "plugin/target/type.h"

namespace tensorpeek {

/// The first base class, direct or not, that is `wanted`, with its offset in `type`.
std::optional<Field> find_base(const Type& type, const std::function<bool(const Type&)>& wanted);

}  // namespace tensorpeek
