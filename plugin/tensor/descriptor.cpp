#include "plugin/tensor/descriptor.h"

#include <algorithm>

#include "formatter/array/print_options.h"
#include "plugin/tensor/sources/storage.h"

namespace tensorpeek {

int64_t Descriptor::byte_count() const {
  const int64_t count = element_count(layout.shape);
  const int64_t blocks = (count / dtype->block_size) + (count % dtype->block_size != 0 ? 1 : 0);
  return element_count({blocks, dtype->block_bytes});
}

void strides_from_bytes(Descriptor& tensor) {
  Layout& layout = tensor.layout;
  const DType& dtype = *tensor.dtype;
  const std::string in_bytes = bracketed(layout.strides);
  for (size_t axis = 0; axis < std::min(layout.rank(), layout.strides.size()); ++axis) {
    int64_t& stride = layout.strides[axis];
    const bool whole = stride % dtype.block_bytes == 0 || layout.shape[axis] <= 1;
    if (__builtin_mul_overflow(stride / dtype.block_bytes, dtype.block_size, &stride) || !whole) {
      tensor.no_values_reason =
          fmt::format("its strides are {} bytes, and tensorpeek needs multiples of {}", in_bytes,
                      dtype.block_bytes);
    }
  }
}

Result<void> check_pointer_width(const Program& program) {
  const int bytes = program.info().pointer_bytes;
  if (bytes == sizeof(Address)) return {};
  return fail("{}-bit programs are not supported", 8 * bytes);
}

Result<void> check_rank(int64_t rank) {
  if (rank < 0) return fail("it has {} axes: expected 0 to {}", rank, max_rank);
  if (rank > int64_t{max_rank}) return fail("it has {} axes, and the limit is {}", rank, max_rank);
  return {};
}

Result<void> check_shape(const Shape& shape) {
  TRY(check_rank(std::ssize(shape)));
  if (std::ranges::none_of(shape, [](int64_t size) { return size < 0; }) &&
      element_count(shape) != unlimited)
    return {};
  return fail("{} is not a possible shape: expected sizes of 0 or more, with a product under 2^63",
              bracketed(shape));
}

Result<void> check_layout(const Layout& layout) {
  TRY(check_rank(std::ssize(layout.shape)));
  if (layout.strides.size() == layout.rank()) return check_shape(layout.shape);
  return fail("shape {} needs {} strides, found {}", bracketed(layout.shape), layout.rank(),
              layout.strides.size());
}

Result<Descriptor> validate(const Program& program, Descriptor tensor) {
  TRY(check_layout(tensor.layout));
  if (!tensor.source) tensor.source = in_program(0);
  if (tensor.device.kind == Device::Kind::unstated) {
    const Storage* storage = tensor.source->storage();
    const bool on_cuda = storage != nullptr && storage->is_on_cuda(program);
    tensor.device.kind = on_cuda ? Device::Kind::cuda : Device::Kind::cpu;
  }
  if (tensor.no_values_reason.empty()) {
    if (const auto checked = tensor.source->check(program, tensor); !checked)
      tensor.no_values_reason = checked.error().message;
  }
  return tensor;
}

Result<void> check_has_values(const Descriptor& tensor) {
  if (tensor.no_values_reason.empty()) return {};
  return fail("{}", tensor.no_values_reason);
}

Result<void> validate_parts(const Program& program, std::initializer_list<Descriptor*> parts) {
  for (Descriptor* part : parts) {
    *part = TRY(validate(program, *part));
    TRY(check_has_values(*part));
  }
  return {};
}

}  // namespace tensorpeek
