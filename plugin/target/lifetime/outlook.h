// A look at the few instructions that come next. In unoptimised code that settles most variables,
// and spares disassembling the whole function.
#pragma once

#include "plugin/target/lifetime/code.h"

namespace tensorpeek {

struct Outlook {
  /// The first line that still has work to do before the next call. It is 0 if that is not known.
  int earliest_line = 0;
  /// Whether the frame may be at a closing brace, where destructors run and early returns arrive.
  bool may_be_leaving = true;
};

Outlook look_ahead(const Code& code);

/// Whether the function keeps a frame pointer, as all unoptimised code does.
bool has_frame_pointer(const Code& code);

/// Whether unoptimised code has yet to copy its arguments to where the debugger looks for them.
bool is_in_prologue(const Code& code);

}  // namespace tensorpeek
