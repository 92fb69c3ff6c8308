// The first step of printing: choosing the elements to show. Only those are read.
#pragma once

#include <cstdint>
#include <vector>

#include "formatter/array/dtype.h"
#include "formatter/array/layout.h"
#include "formatter/array/print_options.h"
#include "formatter/base/error.h"

namespace tensorpeek {

inline constexpr int64_t max_shown_elements = 25'000'000;

/// The first `head` and the last `tail` indices of an axis.
struct ShownAxis {
  int64_t size, head, tail;

  int64_t shown() const { return head + tail; }
  bool is_cut() const { return shown() < size; }
};

struct Selection {
  std::vector<ShownAxis> axes;
  bool summarised = false;  // over the threshold, even if no axis is long enough to cut

  int64_t count() const;
};

/// Everything, or `edgeitems` at both ends of each axis when over `threshold`.
Result<Selection> select_edges(const Shape& shape, const PrintOptions& options);

/// A corner of the tensor that starts with its first `count` elements and has under twice as many.
Selection select_first(const Shape& shape, int64_t count);

/// Elements that follow one another in logical order, `stride` apart in storage.
struct Run {
  int64_t offset, count, stride;
};

/// The selected elements, in logical order.
std::vector<Run> selected_runs(const Layout& layout, const Selection& selection);

/// The selected elements, decoded, in logical order.
struct Sample {
  const DType* dtype;
  Selection selection;
  std::vector<Element> elements;
  std::vector<bool> unreadable;  // empty when everything was read

  bool is_readable(size_t index) const { return unreadable.empty() || !unreadable[index]; }
};

}  // namespace tensorpeek
