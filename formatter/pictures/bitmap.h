// A bitmap shows a picture at full size, as the pixels of an image file.
#pragma once

#include <string>
#include <vector>

#include "formatter/array/kernels/statistics.h"
#include "formatter/pictures/picture.h"

namespace tensorpeek {

class Bitmap {
 public:
  /// The statistics must cover the whole picture, because its extremes set the scale.
  Bitmap(const Picture& picture, const DType& dtype, const Statistics& statistics);

  static int bytes_per_pixel(const Picture& picture, const DType& dtype);

  /// Adds the next chunk in row-major order.
  void add(const Numbers& numbers);

  /// Returns rows of grey, RGB or RGBA pixels.
  std::span<const uint8_t> pixels() const { return pixels_; }
  /// Explains the colours, as in `a heat map from 0 (blue) to 6 (yellow)`.
  const std::string& legend() const { return legend_; }

 private:
  void append_pixel();

  Picture picture_;
  bool is_heat_map_;
  Scale scale_;
  std::string legend_;
  std::vector<WideFloat> channels_;  // A chunk may end in the middle of a pixel.
  std::vector<uint8_t> pixels_;
};

}  // namespace tensorpeek
