// This kernel reduces chunks along some axes, with the chunks in any order.
#pragma once

#include <memory>

#include "formatter/array/kernels/conversion.h"
#include "formatter/array/kernels/flat_indices.h"

namespace tensorpeek {

enum class Reduction : uint8_t { sum, min, max };

class Accumulator {
 public:
  /// Complex numbers can only be summed. A NaN makes any of the reductions NaN.
  static std::unique_ptr<Accumulator> make(Reduction reduction, Domain domain, int64_t outputs);
  virtual ~Accumulator() = default;

  /// The offsets of `outputs` say which output each element belongs to. With only one output they
  /// are not used.
  virtual Result<void> add(const Numbers& numbers, const FlatIndices& outputs) = 0;
  /// Accounts for each element so far having occurred this many times.
  virtual Result<void> repeat(int64_t copies) = 0;
  /// Returns all of the outputs. The sum of bools is a count.
  virtual Numbers results() const = 0;
};

}  // namespace tensorpeek
