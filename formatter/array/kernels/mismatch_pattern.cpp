#include "formatter/array/kernels/mismatch_pattern.h"

#include <fmt/ranges.h>
#include <algorithm>

namespace tensorpeek {
namespace {

constexpr int64_t longest_marked_axis = int64_t{1} << 24;
constexpr size_t most_slices = 4;

/// The indices `first`, `first + step` and so on, up to `last`.
struct Progression {
  int64_t first, last, step = 1;

  int64_t count() const { return ((last - first) / step) + 1; }

  std::string text(int64_t size) const {
    if (first == last && size > 1) return std::to_string(first);
    const std::string start = first == 0 ? "" : std::to_string(first);
    const std::string stop = last + step >= size ? "" : std::to_string(last + 1);
    return step == 1 ? fmt::format("{}:{}", start, stop)
                     : fmt::format("{}:{}:{}", start, stop, step);
  }
};

/// Stops once there are more than can be shown.
std::vector<Progression> progressions_in(std::span<const uint8_t> marked) {
  std::vector<Progression> found;
  for (int64_t index = 0; index < std::ssize(marked) && found.size() <= most_slices + 1; ++index) {
    if (marked[index] == 0) continue;
    Progression* last = found.empty() ? nullptr : &found.back();
    if (last != nullptr && index == last->last + last->step) {
      last->last = index;
    } else if (const int64_t step = last == nullptr ? 0 : index - last->first;
               last != nullptr && last->count() == 1 && index + step < std::ssize(marked) &&
               marked[index + step] != 0 && marked[index + 1] == 0) {
      *last = {last->first, index, step};
    } else {
      found.push_back({index, index});
    }
  }
  return found;
}

}  // namespace

MismatchPattern::MismatchPattern(const Shape& shape) {
  const Shape strides = Layout::row_major(shape).strides;
  for (size_t axis = 0; axis < shape.size(); ++axis) axes_.push_back({shape[axis], strides[axis]});
}

void MismatchPattern::Axis::mark(int64_t index) {
  if (marked.empty() && size <= longest_marked_axis) marked.resize(size);
  if (!marked.empty()) marked[index] = 1;
  lowest = std::min(lowest, index);
  highest = std::max(highest, index);
}

void MismatchPattern::mark_all_axes(int64_t flat_index) {
  for (Axis& axis : axes_) {
    axis.mark(flat_index / axis.stride);
    flat_index %= axis.stride;
  }
}

void MismatchPattern::add(std::span<const uint8_t> is_mismatch, const FlatIndices& flat_indices) {
  const Layout& tile = flat_indices.tile;
  const auto inner = std::ranges::find_if(
      axes_, [&](const Axis& axis) { return axis.size > 1 && axis.stride == tile.strides.back(); });
  const bool has_runs = flat_indices.table.empty() && inner != axes_.end();
  // Along a run, only the index on the inner axis changes.
  for (auto next = is_mismatch.begin();
       (next = std::find(next, is_mismatch.end(), 1)) != is_mismatch.end();) {
    const auto i = static_cast<int>(next - is_mismatch.begin());
    const int64_t flat_index = flat_indices[i];
    mark_all_axes(flat_index);
    if (!has_runs) {
      ++next;
      continue;
    }
    const int64_t start = flat_index / inner->stride % inner->size;
    const int64_t length = tile.shape.back();
    const int64_t count =
        std::min<int64_t>({inner->size - start, length - ((flat_indices.first + i) % length),
                           is_mismatch.end() - next});
    const auto run = std::span(next, count);
    inner->mark(start + (std::find(run.rbegin(), run.rend(), 1).base() - run.begin()) - 1);
    if (uint8_t* marked = inner->marked.data(); marked != nullptr) {
      for (int64_t k = 0; k < count; ++k) marked[start + k] |= run[k];
    }
    next += count;
  }
}

void MismatchPattern::repeat(const Layout& distances) {
  for (Axis& axis : axes_) {
    if (axis.size == 1 || std::ranges::count(distances.strides, axis.stride) == 0) continue;
    axis = {axis.size, axis.stride, {}, 0, axis.size - 1};
  }
}

MismatchPattern::Description MismatchPattern::describe() const {
  Description description;
  for (const Axis& axis : axes_) {
    std::vector<Progression> slices = progressions_in(axis.marked);
    if (slices.empty() || slices.size() > most_slices) slices = {{axis.lowest, axis.highest}};
    std::vector<std::string> texts;
    int64_t count = 0;
    for (const Progression& slice : slices) {
      texts.push_back(slice.text(axis.size));
      count += slice.count();
    }
    description.axes.push_back(fmt::to_string(fmt::join(texts, "|")));
    description.elements *= count;
  }
  return description;
}

}  // namespace tensorpeek
