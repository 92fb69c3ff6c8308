// How a tensor is taken as a picture, and its values as colours.
#pragma once

#include <array>

#include "formatter/array/dtype.h"
#include "formatter/array/layout.h"

namespace tensorpeek {

struct Picture {
  enum class Kind : uint8_t { line, heat_map, image };

  Kind kind;
  Layout layout;  // [rows, columns, channels]
  bool bgr = false;

  int64_t rows() const { return layout.shape[0]; }
  int64_t columns() const { return layout.shape[1]; }
  int channels() const { return static_cast<int>(layout.shape[2]); }
  /// Where the picture keeps red (0), green (1), blue (2) or alpha (3).
  int channel_of(int colour) const { return bgr && colour < 3 ? 2 - colour : colour; }
};

/// Axes of size 1 are dropped, down to two. Three that remain are HWC or else CHW.
Result<Picture> as_picture(const Layout& layout, const DType& dtype, bool bgr);

using Rgb = std::array<uint8_t, 3>;

/// No heat map has this colour.
inline constexpr Rgb non_finite_colour = {255, 0, 255};

/// The values that are darkest and brightest.
struct Scale {
  long double low, high;

  /// 0 to 255 for bytes and 0 to 1 for fractions, as images are kept; otherwise the extremes.
  static Scale for_image(const DType& dtype, long double min, long double max);

  /// From 0 to 1.
  double fraction(long double value) const;
  uint8_t level(long double value) const;
  /// From dark blue through green to yellow.
  Rgb heat(long double value) const;
};

}  // namespace tensorpeek
