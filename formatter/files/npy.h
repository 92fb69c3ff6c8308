// A .npy file holds "\x93NUMPY", a major and a minor version, the length of the header (2 bytes in
// version 1, then 4), the header as a Python dict, and the elements.
#pragma once

#include "formatter/array/dtype.h"
#include "formatter/array/layout.h"
#include "formatter/files/file.h"

namespace tensorpeek {

struct NpyFile {
  InputFile file;
  const DType* dtype;
  Layout layout;
  int64_t data_start;
  bool big_endian;

  static Result<NpyFile> open(const std::string& name);

  /// Reads whole elements, in the host's byte order. `offset` counts bytes from the first element.
  Result<void> read(int64_t offset, std::span<std::byte> into) const;
};

/// Returns the header for elements in row-major order, or nothing if NumPy lacks the dtype.
std::optional<std::string> npy_header(const DType& dtype, const Shape& shape);

}  // namespace tensorpeek
