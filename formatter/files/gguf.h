// A GGUF file holds "GGUF", a version, the numbers of tensors and of metadata items, and then:
//   each item:    a key, a type and a value
//   each tensor:  a name, a rank, the sizes from the innermost out, a ggml type and an offset
//   the elements, from the next multiple of `general.alignment`, where the offsets start.
// Versions, types and ranks take 4 bytes, and other numbers 8. A string follows its length.
#pragma once

#include "formatter/files/reader.h"

namespace tensorpeek {

Result<FileEntries> list_gguf(const InputFile& file);

}  // namespace tensorpeek
