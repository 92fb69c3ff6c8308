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
  /// The same, as the cells of a row under `statistics_headings`.
  Record cells() const;
};

inline const std::vector<std::string> statistics_headings = {"min",   "max", "mean", "std",
                                                             "zeros", "nan", "inf"};

Result<TensorStatistics> compute_statistics(const Program& program, const Descriptor& tensor,
                                            DeviceAccess access, int precision);

}  // namespace tensorpeek
