// These types map a tensor's axes to rows, columns and channels, and its values to colours.
#pragma once

#include <array>

#include "formatter/array/dtype.h"
#include "formatter/array/layout.h"
#include "formatter/array/wide_float.h"

namespace tensorpeek {

struct Picture {
  enum class Kind : uint8_t { line, heat_map, image };

  Kind kind;
  Layout layout;  // Its axes are the rows, the columns and the channels.
  bool bgr = false;

  int64_t rows() const { return layout.shape[0]; }
  int64_t columns() const { return layout.shape[1]; }
  int channels() const { return static_cast<int>(layout.shape[2]); }
  /// Returns the channel that holds red (0), green (1), blue (2) or alpha (3).
  int channel_of(int colour) const { return bgr && colour < 3 ? 2 - colour : colour; }
};

/// Drops axes of size 1 until two remain. If three remain, they are taken as HWC or else CHW.
Result<Picture> as_picture(const Layout& layout, const DType& dtype, bool bgr);

using Rgb = std::array<uint8_t, 3>;

/// No heat map has this colour.
inline constexpr Rgb non_finite_colour = {255, 0, 255};

/// A scale holds the values that are drawn darkest and brightest.
struct Scale {
  WideFloat low, high;

  /// Uses 0 to 255 for bytes and 0 to 1 for fractions, as images do, and otherwise the extremes.
  static Scale for_image(const DType& dtype, const WideFloat& min, const WideFloat& max);

  /// Returns how far along the scale the value is, from 0 to 1.
  double fraction(const WideFloat& value) const;
  uint8_t level(const WideFloat& value) const;
  /// Returns a colour that goes from dark blue through green to yellow.
  Rgb heat(const WideFloat& value) const;
};

}  // namespace tensorpeek
