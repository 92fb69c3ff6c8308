#include "plugin/tensor/sparse/sparse_format.h"

#include <algorithm>

#include "formatter/array/rounding.h"
#include "formatter/base/allocation.h"
#include "plugin/target/progress.h"

namespace tensorpeek {
namespace {

// A listing is held whole. Past this, commands go through the dense tensor in little memory.
constexpr int64_t most_listed_values = 50'000'000;

void add_to(Element& total, const Element& value, const DType& dtype) {
  const bool is_first = total.natural == 0 && total.imag == 0;
  total = is_first ? value : sum(dtype, total, value);
}

void sort_and_add_up(std::vector<ListedElement>& elements, const DType& dtype) {
  if (!std::ranges::is_sorted(elements, {}, &ListedElement::offset))
    std::ranges::stable_sort(elements, {}, &ListedElement::offset);
  size_t kept = 0;
  for (const ListedElement& element : elements) {
    if (kept > 0 && elements[kept - 1].offset == element.offset) {
      add_to(elements[kept - 1].value, element.value, dtype);
    } else {
      elements[kept++] = element;
    }
  }
  elements.resize(kept);
}

Result<Listing> list(const Program& program, DeviceAccess access, const SparseSource& source,
                     const Descriptor& values) {
  const int64_t room = element_count(values.layout.shape);
  if (!has_room_for(2 * room * int64_t{sizeof(ListedElement)}))
    return fail("the debugger cannot allocate room for its {} stored values", room);
  std::vector<ListedElement> elements;
  elements.reserve(room);
  PartReader read(program, access);
  Progress progress(program.debugger(), room);

  std::vector<Positions> unread;
  size_t filled = 0;
  const auto fill = [&]() -> Result<void> {
    for (const Element& value : TRY(read(values, std::exchange(unread, {}))))
      elements[filled++].value = value;
    return progress.reach(std::ssize(elements));
  };
  const int64_t count = source.values_per_entry();
  TRY(source.each_entry(read, [&](int64_t entry, int64_t key) -> Result<void> {
    if (count > room - std::ssize(elements))
      return fail("corrupt sparse tensor: its lines overlap");
    for (int64_t within = 0; within < count; ++within) {
      append_position(unread, (entry * count) + within);
      elements.push_back({source.position_of(key, within)});
      if (elements.size() - filled == 16 * entries_at_once) TRY(fill());
    }
    return {};
  }));
  TRY(fill());
  sort_and_add_up(elements, *values.dtype);
  return Listing{std::move(elements), read.report()};
}

}  // namespace

void set_sparse_source(const Program& program, Descriptor& tensor, const Descriptor& values,
                       const std::function<Result<SparseSourcePtr>()>& make) {
  const Descriptor checked = validate(program, values).value_or(values);
  tensor.dtype = checked.dtype;
  tensor.device = checked.device;
  tensor.layout = Layout::row_major(tensor.layout.shape);
  // The sources do arithmetic on the shape. If it is impossible, the caller's own check says so.
  if (!validate(program, tensor) || element_count(tensor.layout.shape) == 0) return;
  const auto made = make();
  if (!made) {
    tensor.no_values_reason = made.error().message;
    return;
  }
  compute_from(tensor, std::bind_front(&SparseSource::find, *made));
  if (element_count(checked.layout.shape) > most_listed_values) return;
  tensor.list = [source = *made, checked](const Program& later, DeviceAccess access) {
    return list(later, access, *source, checked);
  };
}

Result<void> Collector::offer(int64_t entry, int64_t key, std::span<const Wanted> wanted) {
  for (const Wanted& match : std::ranges::equal_range(wanted, key, {}, &Wanted::key)) {
    positions_.push_back({(entry * values_per_entry_) + match.within});
    targets_.push_back(match.out);
  }
  return std::ssize(targets_) < entries_at_once ? Result<void>() : flush();
}

Result<void> Collector::flush() {
  const auto values = TRY(read_(values_, std::exchange(positions_, {})));
  for (size_t i = 0; i < values.size(); ++i) add_to(*targets_[i], values[i], *values_.dtype);
  targets_.clear();
  return {};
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
