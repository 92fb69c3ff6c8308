// These types map a tensor's axes to the rows, columns and channels of a picture.
#pragma once

#include <array>
#include <optional>

#include "formatter/array/dtype.h"
#include "formatter/array/layout.h"

namespace tensorpeek {

struct Picture {
  enum class Kind : uint8_t { line, heat_map, image, flow, grid, nv12, points };

  Kind kind;
  Layout layout;  // Its axes are the rows, the columns and the channels.
  bool bgr = false;

  int64_t rows() const { return layout.shape[0]; }
  int64_t columns() const { return layout.shape[1]; }
  int channels() const { return static_cast<int>(layout.shape[2]); }
  /// Returns the channel that holds red (0), green (1), blue (2) or alpha (3).
  int channel_of(int colour) const { return bgr && colour < 3 ? 2 - colour : colour; }

  /// Keeps up to `count` rows (axis 0), columns (1) or channels (2), from `first` on.
  Picture cropped(size_t axis, int64_t first, int64_t count) const;
};

/// A form is one way to draw a tensor of some shape.
struct PictureForm {
  static constexpr int no_axis = -1;

  std::string_view name;
  Picture::Kind kind;
  std::array<int, 3> axes;  // These give the rows, the columns and the channels.

  /// Returns the axes that the picture leaves out, and that have a choice of indices.
  std::vector<int64_t> other_axes(const Shape& shape) const;
  /// `at` has an index for each axis of the layout. Only those of the other axes matter.
  Picture of(const Layout& layout, const Shape& at, bool bgr) const;
};

/// Returns the forms that suit a tensor, with the likeliest first. It fails if the tensor is empty.
Result<std::vector<PictureForm>> picture_forms(const Shape& shape, const DType& dtype, bool bgr);

/// Returns the line, heat map or image that shows all of a tensor, or all of one channel.
Result<Picture> as_picture(const Layout& layout, const DType& dtype, bool bgr,
                           std::optional<int64_t> channel);

}  // namespace tensorpeek
