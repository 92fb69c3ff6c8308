// Reads the dtypes and shapes of runtimes whose structures are read by offset.
#pragma once

#include "plugin/tensor/descriptor.h"

namespace tensorpeek {

/// Looks up a library's number for a dtype. A name that is not one of ours is used in the error.
Result<const DType*> numbered_dtype(std::span<const std::string_view> names, int64_t number);

/// Reads an array with one integer for each axis.
template <class Integer>
Result<std::vector<int64_t>> integers_at(const Program& program, Address address, int64_t rank) {
  TRY(check_rank(rank));
  std::vector<Integer> stored(rank);
  if (rank > 0) TRY(program.read(address, std::as_writable_bytes(std::span(stored))));
  return std::vector<int64_t>(stored.begin(), stored.end());
}

/// Fails unless the shape agrees with the library's own count of the elements.
Result<void> check_element_count(const Shape& shape, int64_t count);

}  // namespace tensorpeek
