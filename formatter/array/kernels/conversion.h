// These functions convert a chunk between the forms that arithmetic and storage use.
#pragma once

#include <complex>

#include "formatter/array/kernels/numbers.h"

namespace tensorpeek {

using Complex = std::complex<double>;

/// Arithmetic is done in the widest type of its domain. Each domain holds the one before it.
enum class Domain : uint8_t { boolean, integer, real, complex };

Domain domain_of(const DType& dtype);
/// Returns bool, int64, float64 or complex128.
const DType& dtype_of(Domain domain);

/// Returns the chunk as doubles, int64s or Complexes, using `buffer` unless it already has that
/// type. The chunk must be of that domain or a lower one. Only a uint64 can fail to fit.
template <class T>
Result<std::span<const T>> converted(const Numbers& numbers, std::vector<T>& buffer);

Numbers as_numbers(std::span<const Complex> values);

/// Stores a chunk as elements of a built-in dtype, which must hold its values exactly.
void store(const Numbers& numbers, const DType& dtype, std::byte* out);

}  // namespace tensorpeek
