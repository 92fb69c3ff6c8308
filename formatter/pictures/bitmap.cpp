#include "formatter/pictures/bitmap.h"

#include <algorithm>

namespace tensorpeek {
namespace {

constexpr int legend_digits = 7;
constexpr Rgb empty_colour = {255, 255, 255};

/// A dense matrix of bytes is taken as a grey image.
bool is_heat_map(const Picture& picture, const DType& dtype, bool is_pattern) {
  return picture.channels() == 1 && (is_pattern || dtype.name != "uint8");
}

/// Returns the level of each cell.
std::vector<uint8_t> levels_of(const Raster& raster, const Scale& scale) {
  const auto low = static_cast<double>(scale.low - raster.origin());
  const auto per_unit = static_cast<double>(255 / (scale.high - scale.low));
  // Doubles are much quicker, and serve all but flat scales and those at the ends of their range.
  const bool is_ordinary = scale.low < scale.high && per_unit > 1e-300 && per_unit < 1e300;
  std::vector<uint8_t> levels(raster.means().size());
  std::ranges::transform(raster.means(), levels.begin(), [&](double mean) -> uint8_t {
    if (std::isnan(mean)) return 0;
    if (!is_ordinary) return scale.level(raster.origin() + mean);
    return static_cast<uint8_t>(std::clamp(((mean - low) * per_unit) + 0.5, 0., 255.));
  });
  return levels;
}

}  // namespace

Bitmap::Bitmap(const Picture& picture, const DType& dtype, const Statistics& all,
               const Scale& scale, bool is_pattern)
    : is_heat_map_(is_heat_map(picture, dtype, is_pattern)),
      bytes_per_pixel_(bytes_per_pixel(picture, dtype, is_pattern)),
      scale_(scale),
      opaque_(dtype.is_floating() || dtype.name == "bool" ? 1
              : dtype.name == "uint16"                    ? 65535
                                                          : 255),
      legend_(is_heat_map_ ? "a heat map" : "an image") {
  const auto text = [&](const WideFloat& value) { return scale.text(value, legend_digits); };
  if (picture.bgr) legend_ += " of BGR pixels";
  if (dtype.kind == DType::Kind::complex) legend_ += " of magnitudes";
  if (all.finite > 0 && scale.low == scale.high) {
    legend_ += fmt::format(" that is all {}", text(scale.low));
  } else if (all.finite > 0) {
    legend_ +=
        fmt::format(" from {} ({}) to {} ({})", text(scale.low), is_heat_map_ ? "blue" : "black",
                    text(scale.high), is_heat_map_ ? "yellow" : "white");
  }
  if (scale.clips(all))
    legend_ +=
        fmt::format("; elements run from {} to {}", text(all.min.value), text(all.max.value));
  if (is_pattern) legend_ += "; zeros are white";
  if (all.nans + all.infinities > 0) legend_ += "; nan and inf are magenta";
}

int Bitmap::bytes_per_pixel(const Picture& picture, const DType& dtype, bool is_pattern) {
  return is_heat_map(picture, dtype, is_pattern) ? 3 : picture.channels();
}

void Bitmap::add(const Raster& raster) {
  const Picture& picture = raster.picture();
  const int channels = picture.channels();
  const std::vector<uint8_t> levels = levels_of(raster, scale_);
  const auto& heat = heat_colours();
  const size_t start = pixels_.size();
  pixels_.resize(start + (levels.size() / channels * bytes_per_pixel_), 255);
  uint8_t* pixel = &pixels_[start];
  for (size_t cell = 0; cell < levels.size(); cell += channels, pixel += bytes_per_pixel_) {
    Mark mark = Mark::value;
    for (int i = 0; i < channels; ++i) mark = std::max(mark, raster.mark(cell + i));
    if (mark != Mark::value) {
      std::ranges::copy(mark == Mark::empty ? empty_colour : non_finite_colour, pixel);
    } else if (is_heat_map_) {
      std::ranges::copy(heat[levels[cell]], pixel);
    } else {
      for (int i = 0; i < channels; ++i) pixel[i] = levels[cell + picture.channel_of(i)];
      if (channels == 4)
        pixel[3] = Scale{0, opaque_}.level(raster.origin() + raster.means()[cell + 3]);
    }
  }
}

}  // namespace tensorpeek
