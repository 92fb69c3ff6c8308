// Finds the CPython in a process, and checks that its build is one whose layout is known. This
// needs only the symbols that a stripped interpreter still exports.
#pragma once

#include "plugin/runtime/cpython/layout.h"
#include "plugin/target/program.h"

namespace tensorpeek {

/// The interpreter of the debugged program, for the length of one request.
struct Python {
  Program program;
  /// Its `runtime` holds the offsets themselves, even where the process publishes them.
  PythonLayout layout;
  Address runtime;
};

/// Returns nullopt if the program has no CPython, and fails for a build that is not known.
Result<std::optional<Python>> find_python(const Program& program);

}  // namespace tensorpeek
