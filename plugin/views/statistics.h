// A whole tensor's statistics, and their text.
#pragma once

#include "formatter/array/kernels/statistics.h"
#include "plugin/tensor/walk.h"

namespace tensorpeek {

struct TensorStatistics {
  Statistics statistics;
  WalkReport report;
  int precision;

  /// The header, a line for each statistic, and a histogram.
  std::string lines() const;
  /// For the `stats` option.
  std::string line() const;
};

Result<TensorStatistics> compute_statistics(const Program& program, const Descriptor& tensor,
                                            DeviceAccess access, int precision);

}  // namespace tensorpeek
