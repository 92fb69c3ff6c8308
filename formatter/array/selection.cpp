#include "formatter/array/selection.h"

#include <algorithm>

namespace tensorpeek {
namespace {

void append_runs(const Layout& layout, const Selection& selection, size_t depth, int64_t offset,
                 std::vector<Run>& runs) {
  const ShownAxis& axis = selection.axes[depth];
  const int64_t stride = layout.strides[depth];
  const auto append = [&](int64_t first, int64_t count) {
    if (count == 0) return;
    if (depth + 1 == layout.rank()) {
      runs.push_back({offset + (first * stride), count, stride});
      return;
    }
    for (int64_t index = first; index < first + count; ++index) {
      append_runs(layout, selection, depth + 1, offset + (index * stride), runs);
    }
  };
  append(0, axis.head);
  append(axis.size - axis.tail, axis.tail);
}

}  // namespace

int64_t Selection::count() const {
  Shape shown;
  for (const ShownAxis& axis : axes) shown.push_back(axis.shown());
  return element_count(shown);
}

Result<Selection> select_edges(const Shape& shape, const PrintOptions& options) {
  Selection selection{.summarised = element_count(shape) > options.threshold};
  const int64_t edge = options.edgeitems;
  for (const int64_t size : shape) {
    const bool cut = selection.summarised && size - edge > edge;
    selection.axes.push_back(cut ? ShownAxis{size, edge, edge} : ShownAxis{size, size, 0});
  }
  if (selection.count() > max_shown_elements) {
    return fail(
        "{} elements would be shown, and the limit is {}: add a subscript, or lower threshold or "
        "edgeitems",
        selection.count(), max_shown_elements);
  }
  return selection;
}

Selection select_first(const Shape& shape, int64_t count) {
  Selection selection{std::vector<ShownAxis>(shape.size())};
  for (size_t axis = shape.size(); axis-- > 0;) {
    const int64_t head = std::min(shape[axis], count);
    selection.axes[axis] = {shape[axis], head, 0};
    if (head > 0) count = (count + head - 1) / head;
  }
  return selection;
}

std::vector<Run> selected_runs(const Layout& layout, const Selection& selection) {
  if (layout.rank() == 0) return {{layout.offset, 1, 1}};
  std::vector<Run> runs;
  if (selection.count() > 0) append_runs(layout, selection, 0, layout.offset, runs);
  return runs;
}

}  // namespace tensorpeek
