// The report says whether two runs agree, where they part, and how much of them was compared.
#pragma once

#include "formatter/base/record.h"
#include "formatter/trace_diff/comparison.h"

namespace tensorpeek {

Result<Record> report_on(const TracedRun& first, const TracedRun& second,
                         const RunComparison& comparison);

}  // namespace tensorpeek
