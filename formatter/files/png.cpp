#include "formatter/files/png.h"

#define STB_IMAGE_WRITE_IMPLEMENTATION
#define STB_IMAGE_WRITE_STATIC
#define STBI_WRITE_NO_STDIO
#define STBIW_ASSERT(condition)
#pragma GCC diagnostic ignored "-Wunused-function"
#include <stb_image_write.h>

namespace tensorpeek {

Result<void> write_png(OutputFile& file, int width, int height, std::span<const uint8_t> pixels) {
  const int channels = static_cast<int>(pixels.size()) / width / height;
  int size = 0;
  const std::unique_ptr<unsigned char, decltype(&std::free)> png(
      stbi_write_png_to_mem(pixels.data(), 0, width, height, channels, &size), &std::free);
  if (!png) return fail("there is not enough memory to encode the picture");
  return file.write(std::as_bytes(std::span(png.get(), size)));
}

}  // namespace tensorpeek
