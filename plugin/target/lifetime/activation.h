// Remembers one call of a function, to tell at a later stop whether it has returned.
#pragma once

#include "plugin/target/program.h"

namespace tensorpeek {

struct Activation {
  Address variable;  // an address in its frame
  Address frame_end, return_address;
  /// The frame keeps the return address here. It is 0 on Arm, if the function makes no call.
  Address return_slot = 0;
};

/// Returns nothing unless the address is in a frame of the selected thread.
std::optional<Activation> activation_holding(const Program& program, Address address);

/// Any thread may be selected. A return shows once another call has reused the frame's memory.
bool has_returned(const Program& program, const Activation& activation);

}  // namespace tensorpeek
