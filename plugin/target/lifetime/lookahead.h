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

}  // namespace tensorpeek
