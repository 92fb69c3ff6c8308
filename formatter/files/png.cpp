#include "formatter/files/png.h"

#include <zlib.h>

#include <cstdlib>
#include <cstring>

#include "formatter/files/packing/deflate.h"

namespace {

/// stb's own compressor and checksum are several times slower than zlib's.
unsigned char* compress_for_stb(unsigned char* bytes, int count, int* size, int /*quality*/) {
  const auto packed = tensorpeek::deflated(
      {reinterpret_cast<char*>(bytes), static_cast<size_t>(count)}, tensorpeek::Repeats::runs);
  void* copy = packed ? std::malloc(packed->size()) : nullptr;
  if (copy == nullptr) return nullptr;
  *size = static_cast<int>(packed->size());
  return static_cast<unsigned char*>(std::memcpy(copy, packed->data(), packed->size()));
}

}  // namespace

#define STBIW_ZLIB_COMPRESS compress_for_stb
#define STBIW_CRC32(bytes, count) crc32(0, bytes, count)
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
