#pragma once

#include <cstdint>
#include <span>

#include "formatter/files/file.h"

namespace tensorpeek {

/// The size is limited because the whole picture is held in memory.
inline constexpr int64_t largest_png_bytes = int64_t{192} << 20;

/// `pixels` are rows of grey, RGB or RGBA.
Result<void> write_png(OutputFile& file, int width, int height, std::span<const uint8_t> pixels);

}  // namespace tensorpeek
