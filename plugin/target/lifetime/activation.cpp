#include "plugin/target/lifetime/activation.h"

#include "plugin/target/lifetime/accesses.h"
#include "plugin/target/machine/processor.h"
#include "plugin/target/memory/line_cache.h"

namespace tensorpeek {
namespace {

bool holds_return_address(const Program& program, Address slot, Address return_address) {
  return points_to_code(program, program.read<Address>(slot).value_or(0), return_address);
}

std::optional<Activation> x86_activation(const Program& program, Frame& frame, Address address,
                                         Address return_address) {
  const AddressRange stack = frame.stack();
  const Address slot = stack.end - sizeof(Address);
  // A function that calls no other may keep its variables just below the stack pointer.
  if (address + red_zone < stack.begin || address >= stack.end ||
      !holds_return_address(program, slot, return_address))
    return std::nullopt;
  return Activation{address, stack.end, return_address, slot};
}

/// Clang saves the return address near the top of the frame, and GCC may save it near the bottom.
std::optional<Activation> arm_activation(const Program& program, Frame& frame, Address address,
                                         Address return_address) {
  constexpr Address saved_registers_bytes = 192;
  const AddressRange stack = frame.stack();
  if (!stack.contains(address)) return std::nullopt;
  Activation activation{address, stack.end, return_address};
  const LineCache lines(program);
  for (Address skip = 0; skip < std::min<Address>(stack.size(), saved_registers_bytes);
       skip += sizeof(Address)) {
    for (const Address slot : {stack.begin + skip, stack.end - skip - sizeof(Address)}) {
      if (!holds_return_address(program, slot, return_address)) continue;
      activation.return_slot = slot;
      return activation;
    }
  }
  return activation;
}

}  // namespace

std::optional<Activation> activation_holding(const Program& program, Address address) {
  constexpr int most_frames = 256;
  const auto find = processor_of(program) == Processor::arm64 ? arm_activation : x86_activation;
  address = untagged(program, address);
  auto frame = program.frames().frame();
  for (int depth = 0; frame && depth < most_frames; ++depth) {
    auto caller = frame->caller();
    // An inlined function shares the frame of its caller.
    if (caller && frame->point().inline_depth == 0) {
      if (const auto found = find(program, *frame, address, caller->point().pc)) return found;
    }
    frame = std::move(caller);
  }
  return std::nullopt;
}

bool has_returned(const Program& program, const Activation& activation) {
  if (activation.return_slot != 0 &&
      !holds_return_address(program, activation.return_slot, activation.return_address))
    return true;
  // On x86-64, the next call overwrites that slot first. On Arm it may never do so.
  if (processor_of(program) != Processor::arm64) return false;
  const auto now = activation_holding(program, activation.variable);
  return now && (now->frame_end != activation.frame_end ||
                 now->return_address != activation.return_address);
}

}  // namespace tensorpeek
