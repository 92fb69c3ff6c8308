// A whole tensor's statistics, and their records.
#pragma once

#include "formatter/array/kernels/statistics.h"
#include "plugin/tensor/walk.h"

namespace tensorpeek {

struct TensorStatistics {
  Statistics statistics;
  WalkReport report;
  int precision;

  /// The header, a line for each statistic, and a histogram.
  Record lines() const;
  /// The short form, which the `stats` option adds to a print.
  Record line() const;
};

Result<TensorStatistics> compute_statistics(const Program& program, const Descriptor& tensor,
                                            DeviceAccess access, int precision);

}  // namespace tensorpeek
