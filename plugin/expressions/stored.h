// Operands that are not in the program: snapshots and .npy files.
#pragma once

#include "plugin/commands/session.h"

namespace tensorpeek {

/// The length of the `@name` or `path.npy` that the expression starts with, or 0.
size_t stored_name_length(std::string_view expression);

Result<Descriptor> describe_stored(const Session& session, const Program& program,
                                   std::string_view name);

Result<Descriptor> find_snapshot(const Session& session, std::string_view name);

/// Says so, after a comma, if a copy of the tensor has another dtype.
std::string widening_remark(const Descriptor& tensor, const DType& copy);

}  // namespace tensorpeek
