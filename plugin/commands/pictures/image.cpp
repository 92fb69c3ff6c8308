// Saves a picture as a PNG file.

#include "formatter/base/allocation.h"
#include "formatter/files/png.h"
#include "formatter/pictures/bitmap.h"
#include "plugin/commands/pictures/pictures.h"
#include "plugin/target/progress.h"

namespace tensorpeek {
namespace {

constexpr int64_t band_pixels = int64_t{1} << 19;
constexpr int64_t largest_pattern_side = 2048;

/// Adds the picture in bands, so that only the pixels are ever held in full.
Result<void> add_bands(const Invocation& call, const Descriptor& tensor, const Picture& picture,
                       Bitmap& bitmap) {
  const int64_t rows = std::max<int64_t>(band_pixels / picture.columns(), 1);
  Progress progress(call.program.console(), picture.rows() * picture.columns());
  for (int64_t row = 0; row < picture.rows(); row += rows) {
    for (int64_t column = 0; column < picture.columns(); column += band_pixels) {
      const Picture band = picture.cropped(0, row, rows).cropped(1, column, band_pixels);
      bitmap.add(
          TRY(shrink(call.program, tensor, band, 1, 1, device_access(call.arguments))).raster);
      TRY(progress.reach((row * picture.columns()) + column));
    }
  }
  return {};
}

}  // namespace

Result<Record> write_image(const Invocation& call, const Descriptor& tensor, OutputFile& file) {
  const auto range = TRY(chosen_range(call.arguments));
  const Picture picture = TRY(chosen_picture(call.arguments, tensor));
  const DType& dtype = *tensor.dtype;
  // A sparse matrix may be of any size, so its pattern is shrunk to fit.
  const bool pattern = is_pattern(tensor, picture);
  const int64_t step =
      pattern ? cells_in(std::max(picture.rows(), picture.columns()), largest_pattern_side) : 1;
  const int64_t rows = cells_in(picture.rows(), step);
  const int64_t columns = cells_in(picture.columns(), step);
  const int pixel_bytes = Bitmap::bytes_per_pixel(picture, dtype, pattern);
  if (rows * columns > largest_png_bytes / pixel_bytes) {
    return fail(
        "the picture has {} pixels, and the limit is {}: add a subscript such as [::2, ::2]",
        rows * columns, largest_png_bytes / pixel_bytes);
  }
  if (!has_room_for(4 * rows * columns * pixel_bytes))
    return fail("there is not enough memory to encode the picture: add a subscript");

  const Shrunk whole =
      TRY(shrink(call.program, tensor, picture, pattern ? step : picture.rows(),
                 pattern ? step : picture.columns(), device_access(call.arguments)));
  Bitmap bitmap(picture, dtype, whole.statistics,
                range ? *range : automatic_scale(picture, dtype, whole.statistics), pattern);
  bitmap.reserve(rows * columns);
  if (pattern) {
    bitmap.add(whole.raster);
  } else {
    TRY(add_bands(call, tensor, picture, bitmap));
  }
  TRY(write_png(file, static_cast<int>(columns), static_cast<int>(rows), bitmap.pixels()));
  Record remark;
  remark.words(", as ").add("as", bitmap.legend());
  if (step > 1) remark.words("; a pixel is ").add("step", step).words(" rows and columns");
  return remark.append(unsynced_record(whole.report.unsynced));
}

}  // namespace tensorpeek
