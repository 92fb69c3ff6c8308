#pragma once

#include "plugin/tensor/descriptor.h"

namespace tensorpeek {

/// Turns the tensor's strides from bytes into elements, or gives it an `no_values_reason`.
inline void strides_from_bytes(Descriptor& tensor) {
  Layout& layout = tensor.layout;
  const DType& dtype = *tensor.dtype;
  const std::string in_bytes = bracketed(layout.strides);
  for (size_t axis = 0; axis < layout.rank(); ++axis) {
    int64_t& stride = layout.strides[axis];
    const bool whole = stride % dtype.block_bytes == 0 || layout.shape[axis] <= 1;
    if (__builtin_mul_overflow(stride / dtype.block_bytes, dtype.block_size, &stride) || !whole) {
      tensor.no_values_reason =
          fmt::format("its strides are {} bytes, and tensorpeek needs multiples of {}", in_bytes,
                      dtype.block_bytes);
    }
  }
}

}  // namespace tensorpeek
