// The viewer marks what has changed since the last stop, by keeping a copy of what it shows.
#pragma once

#include "plugin/tensor/source.h"

namespace tensorpeek {

/// Returns a tensor of bools that is true where `tensor` differs from what `expression` gave at the
/// last stop at which this was called. It returns nothing if there was none in this function, or
/// if the shape was another.
Result<std::optional<Descriptor>> changes_in(const Program& program, const std::string& expression,
                                             const Descriptor& tensor, DeviceAccess access);

/// Frees the copies of an expression.
void forget_changes(const Program& program, const std::string& expression);

}  // namespace tensorpeek
