// A scale maps values to colours. The automatic one leaves out outliers, so that they cannot
// flatten the rest of a picture.
#pragma once

#include <array>
#include <vector>

#include "formatter/array/kernels/statistics.h"
#include "formatter/pictures/picture.h"

namespace tensorpeek {

using Rgb = std::array<uint8_t, 3>;

/// No heat map has this colour.
inline constexpr Rgb non_finite_colour = {255, 0, 255};

/// Returns the colours of a heat map, which go from dark blue through green to yellow.
const std::array<Rgb, 256>& heat_colours();

/// A scale holds the values that are drawn darkest and brightest.
struct Scale {
  WideFloat low, high;

  /// Returns how far along the scale the value is, from 0 to 1.
  double fraction(const WideFloat& value) const;
  uint8_t level(const WideFloat& value) const;
  /// Formats a value with these digits, or as many more as tell the ends of the scale apart.
  std::string text(const WideFloat& value, int digits) const;
  /// Returns whether some of the elements lie beyond its ends.
  bool clips(const Statistics& all) const { return all.min.value < low || all.max.value > high; }
};

/// Parses `LOW,HIGH`.
Result<Scale> parse_scale(std::string_view text);

/// Narrows `extremes` at each end that has outliers. `sample` holds some of the values between
/// them.
Scale without_outliers(std::vector<WideFloat> sample, const Scale& extremes);

/// Returns whether the levels of a picture are grey or colour levels, and not those of a heat map.
bool is_photograph(const Picture& picture, const DType& dtype);

/// Returns the extremes without outliers. An image runs from 0 to 255 if it has bytes, and from 0
/// to 1 if it has fractions. A mask or a map of a few labels runs to its highest. A flow field has
/// 0 in the middle.
Scale automatic_scale(const Picture& picture, const DType& dtype, const Statistics& all);

}  // namespace tensorpeek
