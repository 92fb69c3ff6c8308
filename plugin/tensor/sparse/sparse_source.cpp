#include "plugin/tensor/sparse/sparse_source.h"

#include <algorithm>

#include "formatter/array/rounding.h"
#include "formatter/base/allocation.h"
#include "plugin/target/progress.h"

namespace tensorpeek {
namespace {

using Entry = StoredElements::Entry;

// `stored_elements` holds all the values in memory at once. Above this many, commands walk the
// dense tensor instead, which takes little memory.
constexpr int64_t max_listed_values = 50'000'000;

void add_to(Element& total, const Element& value, const DType& dtype) {
  const bool is_first = total.natural == 0 && total.imag == 0;
  total = is_first ? value : sum(dtype, total, value);
}

void sort_and_add_up(std::vector<Entry>& entries, const DType& dtype) {
  if (!std::ranges::is_sorted(entries, {}, &Entry::offset))
    std::ranges::stable_sort(entries, {}, &Entry::offset);
  size_t kept = 0;
  for (const Entry& entry : entries) {
    if (kept > 0 && entries[kept - 1].offset == entry.offset) {
      add_to(entries[kept - 1].value, entry.value, dtype);
    } else {
      entries[kept++] = entry;
    }
  }
  entries.resize(kept);
}

}  // namespace

Result<void> SparseSource::compute(PartReader& read, std::span<const int64_t> indices,
                                   Reading& out) const {
  std::vector<WantedElement> wanted;
  for (const int64_t index : indices) {
    wanted.push_back(locate(index));
    wanted.back().output = wanted.size() - 1;
  }
  std::ranges::sort(wanted, {}, &WantedElement::key);

  // The values of the matching entries are read in batches.
  std::vector<IndexRange> unread;
  std::vector<size_t> outputs;
  const auto add_batch = [&]() -> Result<void> {
    const Sample batch = TRY(read.values(values(), std::exchange(unread, {})));
    for (size_t i = 0; i < outputs.size(); ++i) {
      add_to(out.sample.elements[outputs[i]], batch.elements[i], *batch.dtype);
      if (!batch.is_readable(i) || !out.sample.is_readable(outputs[i]))
        out.mark_unreadable(outputs[i]);
    }
    outputs.clear();
    return {};
  };
  TRY(each_candidate(read, wanted, [&](int64_t entry, int64_t key) {
    for (const WantedElement& match :
         std::ranges::equal_range(wanted, key, {}, &WantedElement::key)) {
      unread.push_back({(entry * values_per_entry()) + match.value_index});
      outputs.push_back(match.output);
    }
    return std::ssize(outputs) < entries_per_batch ? Result<void>() : add_batch();
  }));
  return add_batch();
}

bool SparseSource::is_sparse() const {
  return element_count(values().layout.shape) <= max_listed_values;
}

Result<StoredElements> SparseSource::stored_elements(const ReadContext& context) const {
  const int64_t capacity = element_count(values().layout.shape);
  if (!has_room_for(2 * capacity * int64_t{sizeof(Entry)}))
    return fail("the debugger cannot allocate room for its {} stored values", capacity);
  StoredElements stored;
  std::vector<Entry>& entries = stored.entries;
  entries.reserve(capacity);

  PartReader read(context);
  Progress progress(context.program.console(), capacity);
  std::vector<IndexRange> unread;
  size_t filled = 0;
  const auto fill = [&]() -> Result<void> {
    const Sample batch = TRY(read.values(values(), std::exchange(unread, {})));
    for (size_t i = 0; i < batch.elements.size(); ++i, ++filled) {
      entries[filled].value = batch.elements[i];
      if (!batch.is_readable(i)) stored.unreadable.push_back(entries[filled].offset);
    }
    return progress.reach(std::ssize(entries));
  };
  const int64_t count = values_per_entry();
  TRY(each_entry(read, [&](int64_t entry, int64_t key) -> Result<void> {
    if (count > capacity - std::ssize(entries))
      return fail("corrupt sparse tensor: its lines overlap");
    for (int64_t value_index = 0; value_index < count; ++value_index) {
      append_index(unread, (entry * count) + value_index);
      entries.push_back({flat_index_of(key, value_index)});
      if (entries.size() - filled == 16 * entries_per_batch) TRY(fill());
    }
    return {};
  }));
  TRY(fill());

  sort_and_add_up(entries, *values().dtype);
  std::ranges::sort(stored.unreadable);
  stored.report = read.report();
  return stored;
}

void set_sparse_source(const Program& program, Descriptor& tensor, const Descriptor& values,
                       const std::function<Result<SourcePtr>()>& make) {
  const Descriptor checked = validate(program, values).value_or(values);
  tensor.dtype = checked.dtype;
  tensor.device = checked.device;
  tensor.layout = Layout::row_major(tensor.layout.shape);
  // The sources compute with the shape, so it must be valid. The caller reports an invalid one.
  if (!validate(program, tensor) || element_count(tensor.layout.shape) == 0) return;
  if (const auto source = make()) {
    tensor.source = *source;
  } else {
    tensor.no_values_reason = source.error().message;
  }
}

Result<void> expect_size(std::string_view name, const Descriptor& part, const Shape& shape) {
  if (element_count(part.layout.shape) == element_count(shape)) return {};
  return fail("corrupt sparse tensor: expected {} of shape {}, found {}", name, bracketed(shape),
              bracketed(part.layout.shape));
}

Result<void> expect_index(const Descriptor& part) {
  if (part.dtype->kind == DType::Kind::signed_integer && part.layout.rank() > 0) return {};
  return fail("corrupt sparse tensor: expected a list of indices, found {}", part.header().type());
}

Result<int64_t> checked_index(const Element& index, int64_t size) {
  if (index.integer >= 0 && index.integer < size) return index.integer;
  return fail("corrupt sparse tensor: expected indices from 0 to {}, found {}", size - 1,
              index.integer);
}

}  // namespace tensorpeek
