#pragma once

#include <cstdint>
#include <string_view>

namespace tensorpeek {

/// What a function does to the lives of objects, or to the flow of its caller.
enum class FunctionRole : uint8_t {
  ordinary,
  constructor,
  destructor,
  never_returns,
  /// It goes on with an exception, after a function's destructors have run for it.
  resumes_unwinding,
  catches,
  /// It runs the constructors of a file's global variables.
  initializes_globals
};

/// `name` is demangled, and may have parameters, template arguments and a suffix such as `@plt`.
FunctionRole role_of(std::string_view name);

}  // namespace tensorpeek
