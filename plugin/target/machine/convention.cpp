#include "plugin/target/machine/convention.h"

#include "plugin/target/machine/arm.h"
#include "plugin/target/machine/processor.h"
#include "plugin/target/machine/x86.h"

namespace tensorpeek {

const Convention& convention_of(const Program& program) {
  static const Convention system_v{
      .stack_pointer = x86::rsp,
      .frame_pointer = x86::rbp,
      .arguments = {x86::rdi, x86::rsi, x86::rdx, x86::rcx, x86::r8, x86::r9},
      .result_address = x86::rdi,
      .exception = x86::rax,
      .exception_type = x86::rdx,
      .scratch = 0x0fc7,  // rax, rcx, rdx, rsi, rdi, and r8 to r11
      .return_address_bytes = 8,
      .direct_call_bytes = 5};
  static const Convention aapcs64{
      .stack_pointer = arm::sp,
      .frame_pointer = arm::fp,
      .arguments = {0, 1, 2, 3, 4, 5, 6, 7},
      .result_address = arm::x8,
      .exception = arm::x0,
      .exception_type = arm::x1,
      .scratch = 0xffff00ff'4007ffff,  // x0 to x18, x30, v0 to v7, and v16 to v31
      .return_address_bytes = 0,
      .direct_call_bytes = arm::instruction_bytes};
  return processor_of(program) == Processor::arm64 ? aapcs64 : system_v;
}

}  // namespace tensorpeek
