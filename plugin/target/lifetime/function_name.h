// Classifies functions by their names.
#pragma once

#include <cstdint>
#include <string_view>

namespace tensorpeek {

/// Says how a function affects the lifetime of objects, or the control flow of its caller.
enum class FunctionRole : uint8_t {
  ordinary,
  constructor,
  destructor,
  never_returns,
  /// The function continues to propagate an exception, after its caller's destructors have run.
  resumes_unwinding,
  catches,
  /// The function runs the constructors of a file's global variables.
  initializes_globals
};

/// `name` is demangled, and may have parameters, template arguments and a suffix such as `@plt`.
FunctionRole role_of(std::string_view name);

}  // namespace tensorpeek
