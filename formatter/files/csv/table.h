// A CSV file is one tensor: an optional row of names, and then rows of equally many numbers.
// Nothing in it states its separator, decimal mark or dtype, so a first pass works those out.
#pragma once

#include "formatter/files/reader.h"

namespace tensorpeek {

Result<FileEntries> list_csv(const InputFile& file);

}  // namespace tensorpeek
