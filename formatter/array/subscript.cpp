#include "formatter/array/subscript.h"

#include <algorithm>
#include <limits>

namespace tensorpeek {
namespace {

// Offsets of an empty tensor are not validated, and are never used, so they may wrap.
int64_t advance(int64_t offset, int64_t steps, int64_t stride) {
  return static_cast<int64_t>(static_cast<uint64_t>(offset) +
                              (static_cast<uint64_t>(steps) * static_cast<uint64_t>(stride)));
}

void append_axis(Layout& view, int64_t size, int64_t stride) {
  view.shape.push_back(size);
  view.strides.push_back(stride);
}

void append_slice(Layout& view, const Slice& slice, int64_t size, int64_t stride) {
  const int64_t step = std::max(slice.step.value_or(1), -std::numeric_limits<int64_t>::max());
  const int64_t low = step > 0 ? 0 : -1;
  const int64_t high = size + low;
  const auto bound = [&](std::optional<int64_t> given, int64_t otherwise) {
    return given ? std::clamp(*given < 0 ? *given + size : *given, low, high) : otherwise;
  };
  const int64_t start = bound(slice.start, step > 0 ? low : high);
  const int64_t stop = bound(slice.stop, step > 0 ? high : low);
  const int64_t distance = step > 0 ? stop - start : start - stop;
  const int64_t count = distance > 0 ? ((distance - 1) / std::abs(step)) + 1 : 0;
  if (count > 0) view.offset = advance(view.offset, start, stride);
  append_axis(view, count, count > 1 ? advance(0, step, stride) : stride);
}

template <class Entry>
size_t count_of(const Subscript& subscript) {
  return std::ranges::count_if(
      subscript, [](const auto& entry) { return std::holds_alternative<Entry>(entry); });
}

}  // namespace

Result<Layout> apply_subscript(const Layout& layout, const Subscript& subscript,
                               std::string_view dtype_name) {
  const auto name = [&] { return std::string(dtype_name) + bracketed(layout.shape); };
  const size_t indexed = count_of<int64_t>(subscript) + count_of<Slice>(subscript);
  if (indexed > layout.rank()) {
    return fail("too many indices: {} takes at most {}, found {}", name(), layout.rank(), indexed);
  }

  Layout view{.offset = layout.offset};
  size_t axis = 0;
  const auto keep_axes_until = [&](size_t end) {
    for (; axis < end; ++axis) append_axis(view, layout.shape[axis], layout.strides[axis]);
  };
  for (const auto& entry : subscript) {
    if (const auto* index = std::get_if<int64_t>(&entry)) {
      const int64_t size = layout.shape[axis];
      if (*index < -size || *index >= size) {
        return fail("index {} is out of range: axis {} of {} {}", *index, axis, name(),
                    size == 0 ? "is empty" : fmt::format("takes {} to {}", -size, size - 1));
      }
      view.offset =
          advance(view.offset, *index < 0 ? *index + size : *index, layout.strides[axis++]);
    } else if (const auto* slice = std::get_if<Slice>(&entry)) {
      append_slice(view, *slice, layout.shape[axis], layout.strides[axis]);
      ++axis;
    } else if (std::holds_alternative<NewAxis>(entry)) {
      append_axis(view, 1, 0);
    } else {
      keep_axes_until(axis + layout.rank() - indexed);
    }
  }
  keep_axes_until(layout.rank());
  if (view.rank() > max_rank) {
    return fail("the subscript gives {} axes: expected at most {}", view.rank(), max_rank);
  }
  return view;
}

}  // namespace tensorpeek
