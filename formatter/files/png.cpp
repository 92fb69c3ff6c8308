#include "formatter/files/png.h"

#include <png.h>
#include <zlib.h>

namespace tensorpeek {
namespace {

struct PngOutput {
  OutputFile& file;
  Result<void> written;
};

void write_png_bytes(png_structp png, png_bytep bytes, size_t count) {
  auto& output = *static_cast<PngOutput*>(png_get_io_ptr(png));
  output.written = output.file.write(std::as_bytes(std::span(bytes, count)));
  if (!output.written) png_longjmp(png, 1);
}

/// libpng reports an error by jumping back here, so no variable may have a destructor.
bool encode_png(png_structp png, png_infop info, int width, int height,
                std::span<const uint8_t> pixels) {
  if (setjmp(png_jmpbuf(png)) != 0) return false;
  const size_t row_size = pixels.size() / height;
  const size_t channels = row_size / width;
  const int colours = channels == 3 ? PNG_COLOR_TYPE_RGB : PNG_COLOR_TYPE_RGBA;
  png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
  png_set_IHDR(png, info, width, height, 8, channels == 1 ? PNG_COLOR_TYPE_GRAY : colours,
               PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
  // Trying all five filters on each row, and looking for repeats other than runs of one byte, would
  // take most of the time and gain little.
  png_set_filter(png, 0, PNG_FILTER_UP);
  png_set_compression_strategy(png, Z_RLE);
  png_set_compression_buffer_size(png, size_t{1} << 20);
  png_write_info(png, info);
  for (int y = 0; y < height; ++y) png_write_row(png, &pixels[y * row_size]);
  png_write_end(png, info);
  return true;
}

}  // namespace

Result<void> write_png(OutputFile& file, int width, int height, std::span<const uint8_t> pixels) {
  PngOutput output{file, {}};
  png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, nullptr, nullptr, nullptr);
  png_infop info = png_create_info_struct(png);
  png_set_write_fn(png, &output, write_png_bytes, [](png_structp) {});
  const bool is_whole = info != nullptr && encode_png(png, info, width, height, pixels);
  png_destroy_write_struct(&png, &info);
  if (!is_whole && output.written) return fail("there is not enough memory to encode the picture");
  return output.written;
}

}  // namespace tensorpeek
