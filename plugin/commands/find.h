#pragma once

#include "formatter/array/kernels/search.h"
#include "plugin/tensor/walk.h"

namespace tensorpeek {

struct Findings {
  Condition condition;
  Search search;
  WalkReport report;

  /// The count, then a line for each of the first matches.
  Record record() const;
};

Result<Findings> find_elements(const Program& program, const Descriptor& tensor,
                               const Condition& condition, DeviceAccess access);

}  // namespace tensorpeek
