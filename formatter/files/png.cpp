#include "formatter/files/png.h"

#include <zlib.h>

#include <cstdlib>

namespace {

/// stb's own compressor is several times slower than zlib.
unsigned char* compress_for_stb(unsigned char* bytes, int count, int* size, int /*quality*/) {
  uLongf room = compressBound(count);
  auto* stream = static_cast<unsigned char*>(std::malloc(room));
  if (stream != nullptr && compress2(stream, &room, bytes, count, Z_BEST_SPEED) == Z_OK) {
    *size = static_cast<int>(room);
    return stream;
  }
  std::free(stream);
  return nullptr;
}

}  // namespace

#define STBIW_ZLIB_COMPRESS compress_for_stb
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
  stbi_write_force_png_filter = 2;  // Trying all five filters on each row takes most of the time.
  const std::unique_ptr<unsigned char, decltype(&std::free)> png(
      stbi_write_png_to_mem(pixels.data(), 0, width, height, channels, &size), &std::free);
  if (!png) return fail("there is not enough memory to encode the picture");
  return file.write(std::as_bytes(std::span(png.get(), size)));
}

}  // namespace tensorpeek
