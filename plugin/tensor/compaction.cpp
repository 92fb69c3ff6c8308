#include "plugin/tensor/compaction.h"

#include <algorithm>
#include <ranges>

#include "formatter/array/tiling.h"
#include "formatter/array/views.h"

namespace tensorpeek {
namespace {

using Entry = StoredElements::Entry;

constexpr int first_zeros = 100;

/// The stored elements that a view has, with its flat indices as their offsets.
Result<StoredElements> stored_in_view(const ReadContext& context, const Descriptor& tensor) {
  const Layout& view = tensor.layout;
  const std::vector<size_t> axes = storage_order(view);
  const Shape flat_strides = Layout::row_major(view.shape).strides;
  const auto flat_index_or_minus_1 = [&](int64_t offset) -> int64_t {
    int64_t rest = offset - view.offset;
    int64_t flat_index = 0;
    for (const size_t axis : axes) {
      if (rest < 0 || rest / view.strides[axis] >= view.shape[axis]) return -1;
      flat_index += rest / view.strides[axis] * flat_strides[axis];
      rest %= view.strides[axis];
    }
    return rest == 0 ? flat_index : -1;
  };

  StoredElements stored = TRY(tensor.source->stored_elements(context));
  for (Entry& entry : stored.entries) entry.offset = flat_index_or_minus_1(entry.offset);
  for (int64_t& offset : stored.unreadable) offset = flat_index_or_minus_1(offset);
  std::erase_if(stored.entries, [](const Entry& entry) { return entry.offset < 0; });
  if (!std::ranges::is_sorted(axes)) std::ranges::sort(stored.entries, {}, &Entry::offset);
  std::ranges::sort(stored.unreadable);
  return stored;
}

void merge_into(std::vector<int64_t>& indices, const auto& more) {
  std::vector<int64_t> merged;
  merged.reserve(indices.size() + more.size());
  std::ranges::set_union(indices, more, std::back_inserter(merged));
  indices = std::move(merged);
}

std::vector<int64_t> first_missing(std::span<const int64_t> indices, int64_t count) {
  std::vector<int64_t> missing;
  for (int64_t index = 0; index < count && missing.size() < first_zeros; ++index) {
    if (indices.empty() || indices.front() != index) {
      missing.push_back(index);
    } else {
      indices = indices.subspan(1);
    }
  }
  return missing;
}

class CompactSource : public ElementSource {
 public:
  CompactSource(StoredElements stored, std::shared_ptr<const std::vector<int64_t>> indices)
      : stored_(std::move(stored)), indices_(std::move(indices)) {}

  bool is_direct(const ReadContext& /*context*/, const Descriptor& /*tensor*/) const override {
    return true;
  }

  /// The runs must have a stride of 1, as they do in a walk.
  Result<Reading> read(const ReadContext& /*context*/, const Descriptor& tensor,
                       std::span<const Run> runs, int64_t count) const override {
    Reading reading(*tensor.dtype, count);
    reading.report = stored_.report;
    size_t out = 0;
    for (const Run& run : runs) {
      const auto indices = std::span(*indices_).subspan(run.offset, run.count);
      auto next = std::ranges::lower_bound(stored_.entries, indices.front(), {}, &Entry::offset);
      for (const int64_t index : indices) {
        if (next != stored_.entries.end() && next->offset == index)
          reading.sample.elements[out] = next++->value;
        if (std::ranges::binary_search(stored_.unreadable, index)) reading.mark_unreadable(out);
        ++out;
      }
    }
    return reading;
  }

 private:
  StoredElements stored_;
  std::shared_ptr<const std::vector<int64_t>> indices_;
};

}  // namespace

bool is_worth_compacting(const Descriptor& tensor) {
  return tensor.source->is_sparse() && has_nested_axes(tensor.layout) &&
         std::ranges::none_of(tensor.layout.strides, [](int64_t stride) { return stride < 0; }) &&
         element_count(tensor.layout.shape) > 1'000'000;
}

Result<Compaction> compact(const ReadContext& context, std::span<const Descriptor> tensors) {
  const auto indices = std::make_shared<std::vector<int64_t>>();
  Compaction compaction{indices};
  for (const Descriptor& tensor : tensors) {
    StoredElements stored = TRY(stored_in_view(context, tensor));
    merge_into(*indices, std::views::transform(stored.entries, &Entry::offset));
    compaction.tensors.push_back(
        {.dtype = tensor.dtype,
         .source = std::make_shared<CompactSource>(std::move(stored), indices)});
  }
  const std::vector<int64_t> zeros =
      first_missing(*indices, element_count(tensors[0].layout.shape));
  if (!zeros.empty()) compaction.first_zero = zeros.front();
  merge_into(*indices, zeros);
  for (Descriptor& tensor : compaction.tensors)
    tensor.layout = Layout::row_major({std::ssize(*indices)});
  return compaction;
}

}  // namespace tensorpeek
