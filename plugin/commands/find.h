#pragma once

#include "formatter/numeric/search.h"
#include "plugin/memory/walk.h"

namespace tensorpeek {

struct Findings {
  Condition condition;
  Search search;
  WalkReport report;

  /// The count, then a line for each of the first matches.
  std::string text() const;
};

Result<Findings> find_elements(const Program& program, const Descriptor& tensor,
                               const Condition& condition, DeviceAccess access);

}  // namespace tensorpeek
