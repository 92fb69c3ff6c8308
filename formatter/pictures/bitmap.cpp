#include "formatter/pictures/bitmap.h"

#include <algorithm>

#include "formatter/array/decimal.h"

namespace tensorpeek {
namespace {

constexpr int legend_digits = 7;

/// A matrix of bytes is taken as a grey image.
bool is_heat_map(const Picture& picture, const DType& dtype) {
  return picture.kind != Picture::Kind::image && dtype.name != "uint8";
}

}  // namespace

Bitmap::Bitmap(const Picture& picture, const DType& dtype, const Statistics& statistics)
    : picture_(picture),
      is_heat_map_(is_heat_map(picture, dtype)),
      scale_(is_heat_map_ ? Scale{statistics.min.value, statistics.max.value}
                          : Scale::for_image(dtype, statistics.min.value, statistics.max.value)),
      legend_(is_heat_map_ ? "a heat map" : "an image") {
  if (dtype.kind == DType::Kind::complex) legend_ += " of magnitudes";
  if (statistics.finite > 0) {
    legend_ +=
        fmt::format(" from {} ({}) to {} ({})", rounded_text(scale_.low, legend_digits),
                    is_heat_map_ ? "blue" : "black", rounded_text(scale_.high, legend_digits),
                    is_heat_map_ ? "yellow" : "white");
  }
  if (statistics.nans + statistics.infinities > 0) legend_ += "; nan and inf are magenta";
}

int Bitmap::bytes_per_pixel(const Picture& picture, const DType& dtype) {
  return is_heat_map(picture, dtype) ? 3 : picture.channels();
}

void Bitmap::add(const Numbers& numbers) {
  const int count = size_of(numbers);
  for (int i = 0; i < count; ++i) {
    channels_.push_back(real_at(numbers, i));
    if (std::ssize(channels_) < picture_.channels()) continue;
    append_pixel();
    channels_.clear();
  }
}

void Bitmap::append_pixel() {
  const bool finite =
      std::ranges::all_of(channels_, [](const WideFloat& x) { return isfinite(x); });
  if (!finite || is_heat_map_) {
    const Rgb rgb = finite ? scale_.heat(channels_[0]) : non_finite_colour;
    pixels_.insert(pixels_.end(), rgb.begin(), rgb.end());
    if (channels_.size() == 4) pixels_.push_back(255);
    return;
  }
  for (int i = 0; i < picture_.channels(); ++i)
    pixels_.push_back(scale_.level(channels_[picture_.channel_of(i)]));
}

}  // namespace tensorpeek
