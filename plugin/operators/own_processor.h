// What a detour must know of the processor's calling convention. The agent is built for the
// debugger's own processor, so no other can be observed.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace tensorpeek::own_processor {

// `restoring_code` is where a call returns to. The top of the stack then has the address of a block
// that holds the `copied` registers, and that ends where the thread's stack began. The code loads
// them all, which takes the thread back to its hook. Only the `spare` registers are left changed,
// and the first of those holds the call's result.

#ifdef __aarch64__

inline constexpr std::string_view name = "64-bit Arm";
inline constexpr const char *program_counter = "pc", *stack_pointer = "sp", *result = "x0";
inline constexpr std::string_view link_register = "x30";
inline constexpr std::array arguments = {"x0", "x1"};
/// Any call may change these two on its way to the function.
inline constexpr std::array spare = {"x16", "x17"};
/// The last is there twice, because the stack must stay aligned to 16 bytes.
inline constexpr std::array copied = {"x0",  "x1",  "x2",  "x3",  "x4",  "x5",  "x6",
                                      "x7",  "x8",  "x9",  "x10", "x11", "x12", "x13",
                                      "x14", "x15", "x18", "x30", "pc",  "pc"};
inline constexpr auto restoring_code = std::to_array<uint32_t>({
    0xaa0003f0,  // mov x16, x0
    0xf94003f1,  // ldr x17, [sp]
    0x9100023f,  // mov sp, x17
    0xa8c107e0,  // ldp x0, x1, [sp], #16
    0xa8c10fe2,  // ldp x2, x3, [sp], #16
    0xa8c117e4,  // ldp x4, x5, [sp], #16
    0xa8c11fe6,  // ldp x6, x7, [sp], #16
    0xa8c127e8,  // ldp x8, x9, [sp], #16
    0xa8c12fea,  // ldp x10, x11, [sp], #16
    0xa8c137ec,  // ldp x12, x13, [sp], #16
    0xa8c13fee,  // ldp x14, x15, [sp], #16
    0xa8c17bf2,  // ldp x18, x30, [sp], #16
    0xf84107f1,  // ldr x17, [sp], #16
    0xd65f0220,  // ret x17, which unlike `br` needs no landing pad where BTI is enforced
});

#else

inline constexpr std::string_view name = "x86-64";
inline constexpr const char *program_counter = "rip", *stack_pointer = "rsp", *result = "rax";
inline constexpr std::string_view link_register;  // A return address goes on the stack.
inline constexpr std::array arguments = {"rdi", "rsi"};
inline constexpr std::array spare = {"rax"};
inline constexpr std::array copied = {"rcx", "rdx", "rsi", "rdi", "r8", "r9", "r10", "r11", "rip"};
// pop rsp; pop rcx; pop rdx; pop rsi; pop rdi; pop r8; pop r9; pop r10; pop r11; ret
inline constexpr auto restoring_code = std::to_array<uint8_t>(
    {0x5c, 0x59, 0x5a, 0x5e, 0x5f, 0x41, 0x58, 0x41, 0x59, 0x41, 0x5a, 0x41, 0x5b, 0xc3});

#endif

}  // namespace tensorpeek::own_processor
