// A value owns the provider of its children. If the provider owned the value too, as the SBValue
// that it is given does, neither would ever be freed.
#pragma once

#include <lldb/API/SBValue.h>

namespace tensorpeek {

/// Returns a non-owning handle to the value. If this LLDB offers no way to make one,
/// the handle is the address of `value`, which the caller must then keep.
void* unowned_handle(lldb::SBValue& value);

lldb::SBValue value_of_handle(void* handle);

}  // namespace tensorpeek
