#include "formatter/pictures/picture.h"

#include <algorithm>

namespace tensorpeek {
namespace {

using Kind = Picture::Kind;

constexpr int no_axis = PictureForm::no_axis;
constexpr int64_t most_channels_in_grid = 1024;

bool has_colours(int64_t channels) { return channels == 3 || channels == 4; }

/// Drops axes of size 1 until two remain. A BGR tensor is an image even if it is one pixel wide.
std::vector<int> drawn_axes(const Shape& shape, bool bgr) {
  if (bgr && shape.size() == 3 && has_colours(shape[2])) return {0, 1, 2};
  std::vector<int> axes;
  for (int axis = 0; axis < std::ssize(shape); ++axis) {
    const size_t others = axes.size() + (shape.size() - axis - 1);
    if (shape[axis] > 1 || others < 2) axes.push_back(axis);
  }
  return axes;
}

/// Returns the forms that take the last three axes, and a matrix of the last two in its turn.
std::vector<PictureForm> forms_with_channels(const Shape& shape, int a, int b, int c, bool bgr) {
  std::vector<PictureForm> forms;
  const auto offer = [&](bool suits, const PictureForm& form) {
    if (suits) forms.push_back(form);
  };
  const bool are_last = bgr || shape[c] <= 4;
  offer(has_colours(shape[c]), {"image_hwc", Kind::image, {a, b, c}});
  offer(has_colours(shape[a]), {"image_chw", Kind::image, {b, c, a}});
  offer(shape[c] == 2 && shape[b] > 2, {"flow_hwc", Kind::flow, {a, b, c}});
  offer(true, {"matrix", Kind::heat_map, {b, c, no_axis}});
  offer(true, {"channel", Kind::heat_map, {a, b, no_axis}});
  offer(shape[a] == 2, {"flow_chw", Kind::flow, {b, c, a}});
  offer(shape[a] <= most_channels_in_grid, {"grid_chw", Kind::grid, {b, c, a}});
  offer(shape[c] <= most_channels_in_grid && (are_last || shape[a] == shape[b]),
        {"grid_hwc", Kind::grid, {a, b, c}});
  return forms;
}

Result<Picture> one_channel(const Layout& layout, const DType& dtype, bool bgr, int64_t channel) {
  const std::vector<int> axes = drawn_axes(layout.shape, bgr);
  if (axes.size() != 3) {
    return fail("--channel takes a tensor with three axes, found {}{}", dtype.name,
                bracketed(layout.shape));
  }
  const bool are_last = bgr || layout.shape[axes[2]] <= 4;
  const int axis = axes[are_last ? 2 : 0];
  const int64_t count = layout.shape[axis];
  if (channel < -count || channel >= count)
    return fail("--channel takes 0 to {} for axis {}, found {}", count - 1, axis, channel);
  Shape at(layout.rank());
  at[axis] = (channel + count) % count;
  const PictureForm form{
      "", Kind::heat_map, {axes[are_last ? 0 : 1], axes[are_last ? 1 : 2], no_axis}};
  return form.of(layout, at, false);
}

}  // namespace

Picture Picture::cropped(size_t axis, int64_t first, int64_t count) const {
  Picture part = *this;
  part.layout.offset += first * layout.strides[axis];
  part.layout.shape[axis] = std::min(count, layout.shape[axis] - first);
  return part;
}

std::vector<int64_t> PictureForm::other_axes(const Shape& shape) const {
  std::vector<int64_t> others;
  for (int axis = 0; axis < std::ssize(shape); ++axis) {
    if (shape[axis] > 1 && std::ranges::count(axes, axis) == 0) others.push_back(axis);
  }
  return others;
}

Picture PictureForm::of(const Layout& layout, const Shape& at, bool bgr) const {
  Layout view{.offset = layout.offset};
  for (const int axis : axes) {
    view.shape.push_back(axis == no_axis ? 1 : layout.shape[axis]);
    view.strides.push_back(axis == no_axis ? 0 : layout.strides[axis]);
  }
  for (const int64_t axis : other_axes(layout.shape))
    view.offset += at[axis] * layout.strides[axis];
  // Reversing the channels is how BGR is turned into RGB.
  return {kind, view, bgr && kind == Kind::image && view.strides[2] >= 0};
}

Result<std::vector<PictureForm>> picture_forms(const Shape& shape, const DType& dtype, bool bgr) {
  if (element_count(shape) == 0)
    return fail("{}{} has no elements to draw", dtype.name, bracketed(shape));
  const std::vector<int> axes = drawn_axes(shape, bgr);
  const int last = axes.empty() ? no_axis : axes.back();
  if (axes.size() < 2) {
    return std::vector<PictureForm>{{"line", Kind::line, {no_axis, last, no_axis}},
                                    {"matrix", Kind::heat_map, {last, no_axis, no_axis}}};
  }

  const int before = axes[axes.size() - 2];
  std::vector<PictureForm> forms{{"matrix", Kind::heat_map, {before, last, no_axis}}};
  if (axes.size() > 2) forms = forms_with_channels(shape, axes[axes.size() - 3], before, last, bgr);
  if (shape[last] == 2 || shape[last] == 3) {
    forms.push_back({"points", Kind::points, {before, last, no_axis}});
  } else if (shape[before] == 2 || shape[before] == 3) {
    forms.push_back({"points", Kind::points, {last, before, no_axis}});
  }
  if (dtype.name == "uint8" && shape[before] % 3 == 0 && shape[last] % 2 == 0)
    forms.push_back({"nv12", Kind::nv12, {before, last, no_axis}});
  const int along = shape[last] <= 4 && shape[before] > shape[last] ? before : last;
  forms.push_back({"line", Kind::line, {no_axis, along, no_axis}});
  return forms;
}

Result<Picture> as_picture(const Layout& layout, const DType& dtype, bool bgr,
                           std::optional<int64_t> channel) {
  const PictureForm form = TRY(picture_forms(layout.shape, dtype, bgr)).front();
  if (channel) return one_channel(layout, dtype, bgr, *channel);
  if (form.kind != Kind::flow && form.other_axes(layout.shape).empty())
    return form.of(layout, {}, bgr);
  return fail(
      "expected one or two axes, or an image with 3 or 4 channels first or last, found {}{}: add a "
      "subscript such as [0]{}",
      dtype.name, bracketed(layout.shape),
      drawn_axes(layout.shape, bgr).size() == 3 ? ", or --channel N" : "");
}

}  // namespace tensorpeek
