// What differs between the processors that a program may be for.
#pragma once

#include "plugin/target/program.h"

namespace tensorpeek {

/// Code that the plugin copies into a program was compiled for this processor.
inline constexpr Processor plugin_processor =
#ifdef __x86_64__
    Processor::x86_64;
#elif defined(__aarch64__)
    Processor::arm64;
#else
    Processor::other;
#endif

/// Returns the debugger's answer, which is cached.
Processor processor_of(const Program& program);

/// Returns the bits of a pointer that select memory. Arm ignores the top byte, in which memory
/// tagging and some allocators keep a tag.
Address address_mask(const Program& program);

inline Address untagged(const Program& program, Address pointer) {
  return pointer >> 56 == 0 ? pointer : pointer & address_mask(program);
}

/// Whether a stored code pointer leads to `code`. Arm may keep a signature in its unused bits.
bool points_to_code(const Program& program, Address stored, Address code);

}  // namespace tensorpeek
