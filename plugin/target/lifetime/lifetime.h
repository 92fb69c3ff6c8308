// The one place that decides whether an object is alive. docs/architecture.md gives the rules.
#pragma once

#include "plugin/target/program.h"

namespace tensorpeek {

/// Fails, with the reason, for an object that is not constructed yet or already destroyed, and for
/// a number or pointer whose declaration has yet to run. Their bytes mean nothing.
Result<void> check_alive(const Program& program, const Value& value);

}  // namespace tensorpeek
