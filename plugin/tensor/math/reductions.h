// Reductions. They stream through their operand, and hold a bounded number of results.
#pragma once

#include "formatter/array/kernels/accumulator.h"
#include "plugin/tensor/math/values.h"

namespace tensorpeek {

/// The axes to reduce.
struct Axes {
  std::vector<bool> is_reduced;
  bool keeps_dims = false;

  /// No list means all of the axes.
  static Result<Axes> of(const Descriptor& tensor,
                         const std::optional<std::vector<int64_t>>& listed, bool keeps_dims);

  /// The number of elements that go into each result.
  int64_t count_in(const Shape& shape) const;
  Axes keeping_dims() const { return {is_reduced, true}; }
};

Result<Descriptor> reduce(const ReadContext& context, Reduction reduction, const Descriptor& tensor,
                          const Axes& axes);

Result<Descriptor> mean(const ReadContext& context, const Descriptor& tensor, const Axes& axes);
/// `correction` is taken from the count of elements: it is 1 for the unbiased estimate.
Result<Descriptor> variance(const ReadContext& context, const Descriptor& tensor, const Axes& axes,
                            double correction);
/// The `order`-norm of the elements along the axes, taken as one vector.
Result<Descriptor> vector_norm(const ReadContext& context, const Descriptor& tensor,
                               const Axes& axes, double order);
/// Gives the flat index, among the reduced axes, of the first extreme or the first NaN.
Result<Descriptor> arg_extreme(const ReadContext& context, Reduction extreme,
                               const Descriptor& tensor, const Axes& axes);
Result<Descriptor> softmax(const ReadContext& context, const Descriptor& tensor, const Axes& axes);

}  // namespace tensorpeek
