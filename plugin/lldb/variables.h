// Detects the cases in which LLDB silently gives a variable the wrong address, bytes or bounds.
#pragma once

#include <lldb/API/SBValue.h>

#include <string_view>

#include "plugin/target/frame.h"

namespace tensorpeek {

/// Finds the argument or local variable that the value is part of, or that `path` starts from.
lldb::SBValue root_variable(lldb::SBValue& value, std::string_view path);

Declaration declaration_of(lldb::SBValue& variable);
Place place_of_variable(lldb::SBValue& variable);

/// Where g++ has moved a function's cold code away, LLDB may unwind it by the rules for that part.
/// It then looks for the variables at the wrong addresses.
bool is_misplaced(lldb::SBValue& variable);

/// Finds the value again if LLDB has unwound an Arm frame wrongly (see unwinding.h), and otherwise
/// returns it as it is. The result is invalid if its place cannot be known.
lldb::SBValue relocated(lldb::SBValue& value, std::string_view path);

/// LLDB puts zeros where a variable that is held in pieces has lost one.
bool has_all_pieces(lldb::SBValue& variable);

/// LLDB makes up a constant for each bound of a variable-length array that GCC has compiled.
bool has_true_bounds(lldb::SBValue& variable);

}  // namespace tensorpeek
