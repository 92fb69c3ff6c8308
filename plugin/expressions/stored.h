// Operands that are not in the program: snapshots and .npy files.
#pragma once

#include <map>

#include "plugin/tensor/descriptor.h"

namespace tensorpeek {

/// The snapshots of a session, by name. They outlive the process that they were taken from.
struct Snapshots : std::map<std::string, Descriptor, std::less<>> {};

inline Snapshots& snapshots_of(const Program& program) {
  return program.session_state().get<Snapshots>();
}

Result<Descriptor> find_snapshot(const Program& program, std::string_view name);

/// The length of the `@name` or `path.npy` that the expression starts with, or 0.
size_t stored_name_length(std::string_view expression);

Result<Descriptor> describe_stored(const Program& program, std::string_view name);

}  // namespace tensorpeek
