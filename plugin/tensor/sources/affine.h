// Quantised tensors, whose values are `(integer - zero_point) * scale` in float32.
#pragma once

#include "plugin/tensor/descriptor.h"

namespace tensorpeek {

/// The source for one scale and zero point. `integers` must be validated.
SourcePtr dequantized(Descriptor integers, double scale, int64_t zero_point);

/// The source for a scale and a zero point at each index of `axis`. The parts must be validated,
/// and the last two must be vectors as long as that axis.
SourcePtr dequantized(Descriptor integers, size_t axis, Descriptor scales, Descriptor zero_points);

}  // namespace tensorpeek
