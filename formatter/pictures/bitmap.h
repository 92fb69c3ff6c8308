// A bitmap shows a raster as the pixels of an image file.
#pragma once

#include <string>
#include <vector>

#include "formatter/pictures/raster.h"
#include "formatter/pictures/scale.h"

namespace tensorpeek {

class Bitmap {
 public:
  /// The statistics are those of the whole picture.
  Bitmap(const Picture& picture, const DType& dtype, const Statistics& all, const Scale& scale,
         bool is_pattern);

  static int bytes_per_pixel(const Picture& picture, const DType& dtype, bool is_pattern);
  void reserve(int64_t pixels) { pixels_.reserve(pixels * bytes_per_pixel_); }
  /// Adds a pixel for each cell. Rasters must come in row-major order.
  void add(const Raster& raster);

  /// Returns rows of grey, RGB or RGBA pixels.
  std::span<const uint8_t> pixels() const { return pixels_; }
  /// Explains the colours, as in `a heat map from 0 (blue) to 6 (yellow)`.
  const std::string& legend() const { return legend_; }

 private:
  bool is_heat_map_;
  int bytes_per_pixel_;
  Scale scale_;
  int opaque_;  // Alpha has its own scale, from 0 to this.
  std::string legend_;
  std::vector<uint8_t> pixels_;
};

}  // namespace tensorpeek
