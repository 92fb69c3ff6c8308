// Decides whether an operator has made a NaN or an infinity, or has only passed one on. A healthy
// run searches only outputs. The origin of what is found is remembered for each storage.
#pragma once

#include <set>

#include "plugin/agent/operation.h"

namespace tensorpeek::agent {

/// An origin is unknown, or deliberate, or else the number of a finding.
using Origin = uint64_t;

std::optional<Finding> find_origin(Operation& operation);

/// Call this when a storage is given out anew, or is about to be filled from outside.
void forget_origins(const void* storage);

/// Gives a storage the origins of another, as when their values have been computed together.
void copy_origins(const void* from, const void* to);

/// Whether the storage's NaNs or infinities come from this finding.
bool comes_from(const void* storage, const Finding& finding);

/// Return the findings whose NaNs these operands have, and those that any storage has.
std::set<Origin> nan_origins_in(const std::vector<Operand>& operands);
std::set<Origin> nan_origins_in_use();

/// Returns the origin of the NaNs that are known to be anywhere in the storage, if there are any.
std::optional<Origin> nan_origin_left_in(const void* storage);

}  // namespace tensorpeek::agent
