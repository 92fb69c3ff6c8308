// Views of any tensor. They keep its dtype, and read none of its elements.
#pragma once

#include "formatter/array/subscript.h"
#include "plugin/tensor/math/values.h"

namespace tensorpeek {

/// The same source through another layout. The result is no longer known as a row or a column.
Descriptor viewed(Descriptor tensor, Layout layout);

Result<Descriptor> subscripted(const Descriptor& tensor, const Subscript& subscript);
Result<Descriptor> permuted(const Descriptor& tensor, const std::vector<int64_t>& axes);
Result<Descriptor> swap_axes(const Descriptor& tensor, int64_t first, int64_t second);
/// Reverses the axes. A row becomes a column, and a column a row.
Descriptor transposed(const Descriptor& tensor);

/// The elements stay in row-major order. One of the sizes may be -1.
Result<Descriptor> reshaped(const Descriptor& tensor, Shape shape);

/// Reads the same bytes as another dtype. If that has another size, so has the last axis.
Result<Descriptor> reinterpreted(const Descriptor& tensor, const DType& dtype);

/// A tensor of this shape, whose elements are those that `tensor` has at these flat indices. Each
/// index stands for `block` consecutive elements, and the table starts again, `period` further on,
/// each time that it runs out.
struct Gathering {
  std::vector<int64_t> indices;
  int64_t block = 1, period = 0;
};
Descriptor gathered(const Descriptor& tensor, Shape shape, Gathering gathering);

}  // namespace tensorpeek
