// Since version 1.6, PyTorch saves a zip archive with one folder, of any name, which holds:
//   data.pkl   the pickle
//   data/KEY   the bytes of each storage
//   byteorder  "little" or "big", since version 2.1
// The format before that is five pickles: a magic number, a version, facts about the system, the
// value, and the keys of the storages. Each storage follows, as a count of 8 bytes and the
// elements.
#pragma once

#include "formatter/files/reader.h"

namespace tensorpeek {

Result<FileEntries> list_pytorch(const InputFile& file);

}  // namespace tensorpeek
