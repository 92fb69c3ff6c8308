// Copies that LLDB keeps of the program's objects: results such as `$0`, and variables such as
// `$old`.
#pragma once

#include <lldb/API/SBValue.h>

#include <string_view>

namespace tensorpeek {

/// Whether the value is, or is part of, a copy that may be from before the program last ran.
/// `expression` is what it is the result of, if that is known.
bool is_earlier_copy(lldb::SBValue& value, std::string_view expression);

}  // namespace tensorpeek
