// The first step of printing chooses the elements to show, so that only those need to be read.
#pragma once

#include <cstdint>
#include <vector>

#include "formatter/array/dtype.h"
#include "formatter/array/layout.h"
#include "formatter/array/print_options.h"
#include "formatter/base/error.h"

namespace tensorpeek {

inline constexpr int64_t max_shown_elements = 25'000'000;

/// An axis shows its first `head` and its last `tail` indices.
struct ShownAxis {
  int64_t size, head, tail;

  int64_t shown() const { return head + tail; }
  bool is_cut() const { return shown() < size; }
};

struct Selection {
  std::vector<ShownAxis> axes;
  /// A tensor over the threshold is summarised, even if no axis is long enough to cut.
  bool summarised = false;

  int64_t count() const;
};

/// Selects `edgeitems` at both ends of each axis, or everything if the size is within `threshold`.
Result<Selection> select_edges(const Shape& shape, const PrintOptions& options);

/// Selects a corner that starts with the first `count` elements and has under twice as many.
Selection select_first(const Shape& shape, int64_t count);

/// A run is `count` elements that lie a constant stride apart in storage.
struct Run {
  int64_t offset, count, stride;
};

/// Returns the runs that hold the selected elements, in row-major order.
std::vector<Run> selected_runs(const Layout& layout, const Selection& selection);

/// A sample holds the selected elements, decoded and in row-major order.
struct Sample {
  const DType* dtype;
  Selection selection;
  std::vector<Element> elements;
  std::vector<bool> unreadable;  // This is empty if everything was read.

  bool is_readable(size_t index) const { return unreadable.empty() || !unreadable[index]; }
};

}  // namespace tensorpeek
