// The copies that `tensor snapshot` keeps.
#pragma once

#include <map>

#include "plugin/tensor/descriptor.h"

namespace tensorpeek {

/// The snapshots of a session, by name. They outlive the process that they were taken from.
struct Snapshots : std::map<std::string, Descriptor, std::less<>> {
  /// The bytes that each takes. A sparse one takes fewer than its shape suggests.
  std::map<std::string, int64_t> sizes;
};

inline Snapshots& snapshots_of(const Program& program) {
  return program.session_state().get<Snapshots>();
}

/// Where `tensor catch` has stopped, `in0` and the like are the operator's tensors instead.
Result<Descriptor> find_snapshot(const Program& program, std::string_view name);

}  // namespace tensorpeek
