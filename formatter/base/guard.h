// Keeps exceptions from reaching the debugger.
#pragma once

#include <exception>
#include <type_traits>

#include "formatter/base/error.h"

namespace tensorpeek {

/// Runs `work`, which returns a Result, and turns any exception into an error. Every entry point
/// needs this, because a debugger cannot survive an exception from a plugin.
template <class Work>
std::invoke_result_t<Work> guarded(const Work& work) noexcept {
  try {
    return work();
  } catch (const std::exception& exception) {
    return fail("tensorpeek failed: {}", exception.what());
  }
}

}  // namespace tensorpeek
