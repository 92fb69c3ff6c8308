// Decides whether an object is alive, for both debuggers. docs/architecture.md gives the rules.
#pragma once

#include "plugin/target/program.h"

namespace tensorpeek {

/// Fails with the reason if the value's bytes are meaningless: it is an object that is not yet
/// constructed or already destroyed, or a number or pointer whose declaration has not run.
Result<void> check_alive(const Program& program, const Value& value);

}  // namespace tensorpeek
