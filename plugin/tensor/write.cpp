#include "plugin/tensor/write.h"

#include <algorithm>

#include "formatter/array/tiling.h"
#include "formatter/array/views.h"
#include "formatter/base/allocation.h"
#include "plugin/tensor/math/elementwise.h"
#include "plugin/tensor/math/reductions.h"
#include "plugin/tensor/math/views.h"
#include "plugin/tensor/sources/storage.h"
#include "plugin/tensor/walk.h"

namespace tensorpeek {
namespace {

constexpr int64_t most_written_bytes = int64_t{256} << 20;
// Each write goes through the debugger, and takes up to 100 microseconds.
constexpr int64_t most_writes = 100'000;

Result<void> check_writable(const ReadContext& context, const Descriptor& tensor) {
  TRY(check_has_values(tensor));
  if (context.program.info().kind != ProcessInfo::Kind::live)
    return fail("only a running program can be changed, and not a core file or a recording");
  if (!program_address(tensor, tensor.layout.offset) || tensor.dtype->block_size > 1)
    return fail(
        "expected elements that the program stores one by one, found {} that are computed or "
        "copied",
        tensor.header().type());
  if (tensor.device.kind != Device::Kind::cpu)
    return fail("only host memory can be changed, and this tensor is on {}", tensor.device.name());
  if (tensor.byte_count() > most_written_bytes || !has_room_for(tensor.byte_count()))
    return fail("{} is too large to write: the limit is {} bytes", tensor.header().type(),
                most_written_bytes);
  if (!has_nested_axes(tensor.layout))
    return fail(
        "some of its elements may share memory, as those of an expanded tensor do: pick one with a "
        "subscript");
  return {};
}

/// Marks the elements that were finite before a conversion, and are not after it.
Result<Descriptor> overflowed(const Descriptor& before, const Descriptor& after) {
  const Descriptor was_finite = TRY(elementwise(Operation::isfinite, {before}));
  const Descriptor is_finite = TRY(elementwise(Operation::isfinite, {after}));
  return elementwise(Operation::less, {is_finite, was_finite});
}

/// An integer dtype takes only the values that it holds exactly.
Result<Descriptor> converted_for(const ReadContext& context, const Descriptor& value,
                                 const DType& dtype) {
  const Descriptor result = TRY(cast(value, dtype));
  const Descriptor changed =
      TRY(dtype.is_floating() ? overflowed(value, result)
                              : elementwise(Operation::unequal, {result, value}));
  const Descriptor count =
      TRY(reduce(context, Reduction::sum, changed, TRY(Axes::of(changed, std::nullopt, false))));
  if (TRY(only_element(context, count)).integer == 0) return result;
  return fail("{} cannot hold the value: convert it with astype({}) if that is meant", dtype.name,
              dtype.name);
}

}  // namespace

Result<void> write_elements(const ReadContext& context, const Descriptor& tensor,
                            const Descriptor& value) {
  TRY(check_writable(context, tensor));
  const Shape& shape = tensor.layout.shape;
  if (broadcast_shape(shape, value.layout.shape) != shape)
    return fail("a value of shape {} cannot be broadcast to {}", bracketed(value.layout.shape),
                bracketed(shape));
  if (element_count(shape) == 0) return {};

  // Both are put in the order of the storage, so that the runs to write are long.
  const DType& dtype = *tensor.dtype;
  const std::vector<size_t> order = storage_order(tensor.layout);
  const Layout target = coalesced(with_axes(tensor.layout, order));
  const int64_t run = target.strides.back() == 1 ? target.shape.back() : 1;
  if (element_count(shape) / run > most_writes)
    return fail("its elements are in {} separate places, and the limit is {}: add a subscript",
                element_count(shape) / run, most_writes);
  Descriptor source = value.dtype == &dtype ? value : TRY(converted_for(context, value, dtype));
  source.layout = with_axes(broadcast_to(source.layout, shape), order);

  // The value may depend on the tensor, so all of it is computed first. A tensor that cannot all be
  // read could not all be written.
  Bytes bytes(tensor.byte_count());
  const Descriptor old = viewed(tensor, with_axes(tensor.layout, order));
  TRY(walk(context.program, {&source, &old}, {context.access, Walk::Order::runs},
           [&](const Chunk& chunk) -> Result<void> {
             store(chunk.numbers(), dtype, &bytes[chunk.indices[0] * dtype.block_bytes]);
             return {};
           }));
  for (int64_t first = 0; first < element_count(shape); first += run) {
    const Address address = *program_address(tensor, offset_at(target, first));
    if (!context.program.memory().write(
            address, std::span(bytes).subspan(first * dtype.block_bytes, run * dtype.block_bytes)))
      return fail("the memory at {:#x} cannot be written, and {} of the elements have been",
                  address, first);
  }
  return {};
}

}  // namespace tensorpeek
