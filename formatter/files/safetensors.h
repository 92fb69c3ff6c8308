// A safetensors file holds the length of a JSON header in 8 bytes, the header, and the elements.
// The header is {KEY: {"dtype": "F32", "shape": [2, 3], "data_offsets": [BEGIN, END]}, ...}, and
// its offsets count bytes from its own end.
#pragma once

#include "formatter/files/reader.h"

namespace tensorpeek {

Result<FileEntries> list_safetensors(const InputFile& file);

/// Returns the header of a file with one tensor, or nothing if the format lacks the dtype.
std::optional<std::string> safetensors_header(const DType& dtype, const Shape& shape,
                                              const std::string& key);

}  // namespace tensorpeek
