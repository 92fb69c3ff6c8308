// A .npy file holds "\x93NUMPY", a major and a minor version, the length of the header (2 bytes in
// version 1, then 4), the header as a Python dict, and the elements.
#pragma once

#include "formatter/files/reader.h"

namespace tensorpeek {

Result<FileEntries> list_npy(const InputFile& file);

/// A .npz file is a zip archive, with a member KEY.npy for each array.
Result<FileEntries> list_npz(const InputFile& file);

/// Returns the header for elements in row-major order, or nothing if NumPy lacks the dtype.
std::optional<std::string> npy_header(const DType& dtype, const Shape& shape);

}  // namespace tensorpeek
