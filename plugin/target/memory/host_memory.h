#pragma once

#include <span>
#include <vector>

#include "plugin/target/memory/memory_map.h"
#include "plugin/target/os/system.h"
#include "plugin/target/program.h"

namespace tensorpeek {

/// The program's own memory, for the length of one request.
class HostMemory {
 public:
  explicit HostMemory(const Program& program);

  /// Whether reads go straight to the process. Each then costs microseconds, and any thread may
  /// make one.
  bool is_direct() const { return process_.has_value(); }

  /// Returns the pages that it could not read, with the tags that their requests had.
  std::vector<Hole> read(std::span<const ReadRequest> requests) const;

 private:
  Program program_;
  std::optional<LocalProcess> process_;
  Address address_mask_;
};

}  // namespace tensorpeek
