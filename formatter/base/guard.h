#pragma once

#include <exception>
#include <type_traits>

#include "formatter/base/error.h"

namespace tensorpeek {

/// Wraps each way in from a debugger, which could not survive an exception. `work` gives a Result.
template <class Work>
std::invoke_result_t<Work> guarded(const Work& work) noexcept {
  try {
    return work();
  } catch (const std::exception& exception) {
    return fail("tensorpeek failed: {}", exception.what());
  }
}

}  // namespace tensorpeek
