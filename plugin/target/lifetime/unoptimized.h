// Recognises unoptimised code, since a debugger seldom knows how a function was compiled.
#pragma once

#include "plugin/target/lifetime/code.h"

namespace tensorpeek {

bool looks_unoptimized(const Program& program, const Code& code);

/// Returns true if the function has yet to put its arguments where the debugger reads them.
bool is_in_prologue(const Program& program, const Code& code, bool is_optimized);

}  // namespace tensorpeek
