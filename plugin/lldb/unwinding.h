// LLDB unwinds a frame that is not in a call by emulating its instructions. On Arm, LLDB 19
// overlooks `sub sp, sp, x12`, with which g++ makes most frames of 4 to 64 KB. It then has the
// wrong end for that frame, and for those of its callers.
#pragma once

#include <lldb/API/SBFrame.h>

#include "plugin/target/frame.h"

namespace tensorpeek {

/// Returns the canonical frame address of a frame that is not in a call, by the compiler's unwind
/// table where LLDB may be mistaken.
Address true_frame_end(lldb::SBFrame frame);

/// Returns true if LLDB has the wrong end for the innermost frame of this frame's thread.
bool is_unwound_wrongly(const lldb::SBFrame& frame);

}  // namespace tensorpeek
