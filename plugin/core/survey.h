// A whole tensor's statistics, and their text.
#pragma once

#include "formatter/numeric/statistics.h"
#include "plugin/memory/walk.h"

namespace tensorpeek {

struct Survey {
  Statistics statistics;
  WalkReport report;
  int precision;

  /// The header, a line for each statistic, and a histogram.
  std::string lines() const;
  /// For the `stats` option.
  std::string line() const;
};

Result<Survey> survey(const Program& program, const Descriptor& tensor, DeviceAccess access,
                      int precision);

}  // namespace tensorpeek
