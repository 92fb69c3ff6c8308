// A value owns the provider of its children. If the provider owned the value too, as the SBValue
// that it is given does, neither would ever be freed.
#pragma once

#include <lldb/API/SBValue.h>

namespace tensorpeek {

/// Stands for a value while something else keeps it alive. If this LLDB offers no way to do that,
/// it is the address of `value`, which the caller must then keep.
void* unowned_handle(lldb::SBValue& value);

lldb::SBValue value_of_handle(void* handle);

}  // namespace tensorpeek
