#include "plugin/libraries/arrays/structs.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "formatter/base/text.h"
#include "plugin/target/machine/processor.h"
#include "plugin/tensor/sources/unpacked.h"

namespace tensorpeek {
namespace {

/// Returns the strides and the offset in a unit that is `factor` times smaller.
Layout in_smaller_units(Layout layout, int64_t factor) {
  for (size_t axis = 0; axis < layout.rank(); ++axis)
    layout.strides[axis] = layout.shape[axis] > 1 ? layout.strides[axis] * factor : 0;
  layout.offset *= factor;
  return layout;
}

/// Returns the layout in numbers, if the array's own source can be read with one.
std::optional<Layout> layout_in_numbers(const Contents& contents, int64_t element_bytes) {
  const int64_t size = contents.number_bytes();
  Layout layout = contents.layout;
  const auto is_whole = [&](int64_t bytes) { return bytes % size == 0; };
  if (contents.format != WideFormat::none || !contents.uneven_offsets.empty() ||
      !is_whole(element_bytes) || !is_whole(layout.offset) ||
      !std::ranges::all_of(layout.strides, is_whole))
    return std::nullopt;
  for (int64_t& stride : layout.strides) stride /= size;
  layout.offset /= size;
  return layout;
}

/// Returns the validated bytes from the array's lowest element to its highest.
Result<Descriptor> bytes_of_array(const Program& program, Descriptor array) {
  const int64_t size = std::exchange(array.dtype, &dtype("uint8"))->block_bytes;
  TRY(check_layout(array.layout));
  const auto offsets = element_count(array.layout.shape) > 0 ? reach(array.layout) : Reach{0, -1};
  const int64_t farthest = (int64_t{1} << 52) / size;
  if (!offsets || offsets->lowest < -farthest || offsets->highest > farthest)
    return fail("shape {} with strides {} reaches beyond any address",
                bracketed(array.layout.shape), bracketed(array.layout.strides));
  array.layout = {{(offsets->highest - offsets->lowest + 1) * size}, {1}, offsets->lowest * size};
  return validate(program, std::move(array));
}

}  // namespace

Result<Descriptor> numbers_in(const Program& program, Descriptor array) {
  if (!array.element) return validate(program, std::move(array));
  const auto contents = contents_of(program, array.element);
  if (!contents)
    return fail("expected elements that are numbers, found {}", printable(array.element->name()));
  return numbers_in(program, std::move(array), *contents);
}

Result<Descriptor> numbers_in(const Program& program, Descriptor array, const Contents& contents) {
  const int64_t element_bytes = array.dtype->block_bytes;
  array.element = nullptr;
  const Descriptor bytes = TRY(bytes_of_array(program, array));
  Descriptor tensor = bytes;
  tensor.dtype = contents.dtype;
  std::ranges::copy(contents.marks, std::back_inserter(tensor.marks.others));
  if (!contents.members.empty())
    tensor.details.line("members", printable(fmt::to_string(fmt::join(contents.members, ", "))));
  if (contents.layout.rank() > 0) {  // The library's spellings are for its own axes.
    tensor.dialect = nullptr;
    tensor.orientation = Orientation::none;
  }

  if (element_count(array.layout.shape) == 0) {
    tensor.layout = Layout::row_major(nested_layout(array.layout, contents.layout).shape);
  } else if (const auto inner = layout_in_numbers(contents, element_bytes)) {
    const int64_t per_element = element_bytes / contents.number_bytes();
    tensor.layout = nested_layout(in_smaller_units(array.layout, per_element), *inner);
  } else {
    Packing packing{element_bytes, contents.offsets(), contents.number_bytes(), contents.format};
    if (packing.format == WideFormat::either && processor_of(program) == Processor::arm64)
      packing.format = WideFormat::float128;
    if (packing.offsets.empty())
      return fail("each element has {} numbers to unpack, which is too many: pick one element",
                  element_count(contents.layout.shape));
    array.layout.offset -= bytes.layout.offset / element_bytes;
    tensor.layout = nested_layout(in_smaller_units(array.layout, std::ssize(packing.offsets)),
                                  Layout::row_major(contents.layout.shape));
    tensor.source = unpacked_records(bytes, std::move(packing));
  }
  return validate(program, std::move(tensor));
}

}  // namespace tensorpeek
