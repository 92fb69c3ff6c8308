#include "formatter/pictures/picture.h"

#include <algorithm>
#include <cmath>

#include "formatter/array/tiling.h"

namespace tensorpeek {

Result<Picture> as_picture(const Layout& layout, const DType& dtype, bool bgr) {
  if (element_count(layout.shape) == 0)
    return fail("{}{} has no elements to draw", dtype.name, bracketed(layout.shape));
  std::vector<size_t> axes;
  for (size_t axis = 0; axis < layout.rank(); ++axis) {
    const size_t others = axes.size() + (layout.rank() - axis - 1);
    if (layout.shape[axis] > 1 || others < 2) axes.push_back(axis);
  }
  Layout padded = layout;
  padded.shape.push_back(1);
  padded.strides.push_back(0);
  const size_t unit = layout.rank();
  const auto view = [&](size_t rows, size_t columns, size_t channels) {
    return with_axes(padded, std::array{rows, columns, channels});
  };
  const auto has_colours = [&](size_t axis) {
    return layout.shape[axis] == 3 || layout.shape[axis] == 4;
  };

  using Kind = Picture::Kind;
  // A BGR tensor is an image even if it is only one pixel wide.
  if (bgr && layout.rank() == 3 && has_colours(2)) axes = {0, 1, 2};
  if (axes.size() < 2) return Picture{Kind::line, view(unit, axes.empty() ? unit : axes[0], unit)};
  if (axes.size() == 2) return Picture{Kind::heat_map, view(axes[0], axes[1], unit)};
  if (axes.size() == 3 && has_colours(axes[2]))
    return Picture{Kind::image, view(axes[0], axes[1], axes[2]), bgr};
  if (axes.size() == 3 && has_colours(axes[0]))
    return Picture{Kind::image, view(axes[1], axes[2], axes[0]), bgr};
  return fail(
      "expected one or two axes, or an image with 3 or 4 channels first or last, found {}{}: add a "
      "subscript such as [0]",
      dtype.name, bracketed(layout.shape));
}

Scale Scale::for_image(const DType& dtype, const WideFloat& min, const WideFloat& max) {
  if (dtype.name == "uint8") return {0, 255};
  return min >= 0 && max <= 1 ? Scale{0, 1} : Scale{min, max};
}

double Scale::fraction(const WideFloat& value) const {
  return high > low ? std::clamp(static_cast<double>((value - low) / (high - low)), 0., 1.) : 0.5;
}

uint8_t Scale::level(const WideFloat& value) const { return std::lround(fraction(value) * 255); }

Rgb Scale::heat(const WideFloat& value) const {
  constexpr std::array<Rgb, 5> stops = {
      {{16, 16, 80}, {30, 85, 160}, {25, 150, 145}, {115, 205, 85}, {255, 235, 50}}};
  const double along = fraction(value) * (stops.size() - 1);
  const size_t before = std::min(static_cast<size_t>(along), stops.size() - 2);
  Rgb colour;
  for (size_t i = 0; i < colour.size(); ++i)
    colour[i] = std::lround(std::lerp(stops[before][i], stops[before + 1][i], along - before));
  return colour;
}

}  // namespace tensorpeek
