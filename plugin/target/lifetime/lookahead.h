// Examines the few instructions that run next. In unoptimised code, that is enough to show that
// most variables are alive without disassembling the whole function.
#pragma once

#include "plugin/target/lifetime/code.h"

namespace tensorpeek {

struct Lookahead {
  /// This is the lowest line with a store or call still to run, up to the next call, or 0 if
  /// unknown.
  int earliest_line = 0;
  /// This is true if the frame may be at a closing brace, where destructors run and early returns
  /// land.
  bool may_be_leaving = true;
};

Lookahead look_ahead(const Code& code);

/// Returns true if the function sets up a frame pointer, as all unoptimised code does.
bool has_frame_pointer(const Code& code);

/// Returns true if unoptimised code has yet to store its arguments where the debugger reads them.
bool is_in_prologue(const Code& code);

}  // namespace tensorpeek
