#pragma once

#include "formatter/files/file.h"

namespace tensorpeek {

/// Inflates a raw deflate stream into memory, and checks that it has this size and CRC-32.
Result<InputFile> inflated(const InputFile& deflated, uint64_t size, uint32_t crc);

}  // namespace tensorpeek
