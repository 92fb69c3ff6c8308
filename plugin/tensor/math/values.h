// Tensors that tensorpeek makes itself: constants, ranges and the results of computing.
#pragma once

#include "formatter/array/kernels/conversion.h"
#include "plugin/tensor/source.h"

namespace tensorpeek {

/// A row-major tensor with no library behind it.
Descriptor computed_tensor(const DType& dtype, Shape shape, SourcePtr source);

/// A tensor of these numbers, which the dtype must hold exactly. `unsynced` is as the walk that
/// gave them has reported.
Descriptor tensor_of_numbers(const Numbers& numbers, const DType& dtype, Shape shape,
                             bool unsynced = false);

/// A tensor with no axes.
Descriptor constant(const DType& dtype, Element value);
inline Descriptor constant(double value) { return constant(dtype("float64"), {.real = value}); }
inline Descriptor constant(int64_t value) { return constant(dtype("int64"), {.integer = value}); }

/// The value of a tensor that `constant` has made.
std::optional<Element> constant_value(const Descriptor& tensor);

/// An int64 tensor in which each element is its own offset in the layout.
Descriptor offsets_of(const Layout& layout);

/// Reads the only element of a tensor.
Result<Element> only_element(const ReadContext& context, const Descriptor& tensor);

/// Gives decoded elements as a chunk. `words` holds the result if it needs room.
Numbers numbers_of(std::span<const Element> elements, const DType& dtype,
                   std::vector<uint64_t>& words);
/// The inverse, for a dtype that holds the numbers exactly.
void to_elements(const Numbers& numbers, const DType& dtype, Element* out);

}  // namespace tensorpeek
