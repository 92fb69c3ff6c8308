// Code that works with logarithms meets a probability of zero as `0 * -inf` or `-inf - -inf`, and
// then removes the NaN with `nansum` or a mask. The same arithmetic is also a common fault. So such
// a finding is held for a few operators, and is reported unless one of them removes its NaNs.
#pragma once

#include "plugin/agent/operation.h"

namespace tensorpeek::agent {

/// Does what `find_origin` does, but may hold the finding back, and reports those that are due.
std::optional<Finding> find_or_hold(Operation& operation);

/// Reports this thread's findings that nothing has removed, as the operator is about to let the
/// program act on them.
void report_held_at(std::string_view operator_name);
/// Does the same for an operator such as `item`, and also reports any whose NaNs it is given.
void report_held_told_by(Operation& operation);
/// Reports those of every thread.
void report_held_at_exit();

/// Drops the findings, as when `catch` is no longer set.
void drop_held();

}  // namespace tensorpeek::agent
