// Works out which memory a debugger must watch to see every write to a tensor.
#pragma once

#include "plugin/tensor/descriptor.h"

namespace tensorpeek {

/// Fails for a tensor whose elements are not stored in the program's host memory.
Result<WatchedMemory> watched_memory(const Descriptor& tensor);

/// The subscript of the longest start of the tensor's first row that the hardware can watch.
std::optional<std::string> watchable_subscript(const Descriptor& tensor);

}  // namespace tensorpeek
