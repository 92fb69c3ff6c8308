// A trace keeps a few figures in place of each tensor. They show that a result has changed or been
// permuted, and give an estimate of how far apart two results are.
#pragma once

#include <array>

#include <vector>
#include "formatter/array/dtype.h"
#include "formatter/array/layout.h"

namespace tensorpeek {

inline constexpr int sketch_size = 16;

/// A sketch is a CountSketch: each value is added to one bucket with a sign, and a fixed hash of
/// its flat index chooses both. The distance of two sketches estimates that of their tensors. The
/// hash also gives a weight near 1, so that two values that change places cannot cancel out.
using Sketch = std::array<double, sketch_size>;

/// A few huge values, such as a mask of -1e9, would hide any change to the others. So a remainder
/// has the figures of the values that are under a wide gap in the magnitudes.
struct Remainder {
  int64_t left_out = 0;  // This counts the finite values above the gap.
  double norm = 0;
  Sketch sketch{};
};

inline constexpr size_t most_remainders = 4;

/// The figures depend only on the values in row-major order, and not on the dtype, the shape or the
/// strides. A complex number counts as its two parts.
struct Figures {
  int64_t nans = 0, infinities = 0;
  /// This is a hash of where the NaNs and the infinities of each sign are, and 0 if there are none.
  uint32_t nonfinite_hash = 0;
  // The rest cover only the finite values. These three are NaN if there are none.
  double min = 0, max = 0, mean = 0;
  // These are infinite if they are too large for a double.
  double norm = 0;
  Sketch sketch{};
  /// There is one for each gap, from the highest down.
  std::vector<Remainder> remainders;
};

/// Reads host memory, in which the first element is `layout.offset` elements after `data`. The
/// dtype must have a decoder. Several threads may call this at once.
Figures figures_of(const std::byte* data, const DType& dtype, const Layout& layout);

}  // namespace tensorpeek
