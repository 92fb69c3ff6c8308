// These functions choose the digits of each statistic, and draw the histogram. They need at least
// one finite element.
#pragma once

#include <string>

#include "formatter/array/kernels/statistics.h"

namespace tensorpeek {

/// Returns how many significant digits the mean and the deviation have at this `precision`.
int statistics_digits(int precision);

std::string extreme_text(const Statistics& statistics, const Statistics::Extreme& extreme,
                         const DType& dtype);
std::string mean_text(const Statistics& statistics, const DType& dtype, int precision);
std::string deviation_text(const Statistics& statistics, int precision);

/// Draws a line of bars between the extremes, such as `-1 |▂█▃| 1`.
std::string histogram_text(const Statistics& statistics, const DType& dtype);

}  // namespace tensorpeek
