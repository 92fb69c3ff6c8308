// Decides whether an operator has made a NaN or an infinity, or has only passed one on. A healthy
// run searches only outputs. The origin of what is found is remembered for each storage.
#pragma once

#include "plugin/agent/operation.h"

namespace tensorpeek::agent {

std::optional<Finding> find_origin(Operation& operation);

/// Call this when a storage is given out anew, with no values in it yet.
void forget_origins(const void* storage);

/// Gives a storage the origins of another, as when their values have been computed together.
void copy_origins(const void* from, const void* to);

/// Whether the storage's NaNs or infinities come from this finding.
bool comes_from(const void* storage, const Finding& finding);

}  // namespace tensorpeek::agent
