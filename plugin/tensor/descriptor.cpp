#include "plugin/tensor/descriptor.h"

#include <algorithm>

#include "formatter/array/print_options.h"
#include "plugin/target/cuda/cuda_memory.h"

namespace tensorpeek {
namespace {

// No processor addresses more, and offsets under it can be multiplied by any element's size.
constexpr int64_t largest_offset = int64_t{1} << 52;

std::string storage_fault(const Descriptor& tensor) {
  if (tensor.dtype->decode == nullptr && !tensor.compute)
    return fmt::format("tensorpeek does not decode {}", tensor.dtype->name);
  if (tensor.compute || element_count(tensor.layout.shape) == 0) return {};
  const auto span = reach(tensor.layout);
  if (!span || span->lowest < -largest_offset || span->highest > largest_offset) {
    return fmt::format("strides {} from offset {} reach beyond any address",
                       bracketed(tensor.layout.strides), tensor.layout.offset);
  }
  if (tensor.zeroed) return {};
  if (tensor.device.kind == Device::Kind::other)
    return fmt::format("tensorpeek does not read {} memory", tensor.device.other_name);
  if (tensor.data == 0 && !tensor.held)
    return "its data pointer is null: the storage was freed or never allocated";

  const auto first = static_cast<int64_t>(tensor.address_of(span->lowest) - tensor.data);
  const auto end = static_cast<int64_t>(tensor.address_of(span->highest) - tensor.data) +
                   tensor.dtype->block_bytes;
  if (tensor.storage_bytes && (first < 0 || end > *tensor.storage_bytes)) {
    return fmt::format("its elements take bytes {} to {} of a storage that has {}", first, end,
                       *tensor.storage_bytes);
  }
  if (tensor.data + first > tensor.data + end) return "its elements wrap around the address space";
  return {};
}

}  // namespace

std::string Device::name() const {
  if (kind == Kind::unstated || kind == Kind::cpu) return "cpu";
  const std::string type = kind == Kind::cuda ? "cuda" : other_name;
  return index < 0 ? type : fmt::format("{}:{}", type, index);
}

Address Descriptor::address_of(int64_t offset) const {
  const int64_t size = dtype->block_size;
  const int64_t block = size == 1 ? offset : (offset - (offset < 0 ? size - 1 : 0)) / size;
  return data + (static_cast<Address>(block) * dtype->block_bytes);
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

Result<Descriptor> validate(const Program& program, Descriptor tensor) {
  const Layout& layout = tensor.layout;
  TRY(check_rank(std::ssize(layout.shape)));
  if (layout.strides.size() != layout.rank()) {
    return fail("shape {} needs {} strides, found {}", bracketed(layout.shape), layout.rank(),
                layout.strides.size());
  }
  if (std::ranges::any_of(layout.shape, [](int64_t size) { return size < 0; }) ||
      element_count(layout.shape) == unlimited) {
    return fail(
        "{} is not a possible shape: expected sizes of 0 or more, with a product under 2^63",
        bracketed(layout.shape));
  }
  if (tensor.no_values_reason.empty()) tensor.no_values_reason = storage_fault(tensor);
  if (tensor.device.kind == Device::Kind::unstated) {
    const bool on_cuda = tensor.held ? is_in_kernel(program)
                                     : tensor.data != 0 && is_cuda_address(program, tensor.data);
    tensor.device.kind = on_cuda ? Device::Kind::cuda : Device::Kind::cpu;
  }
  return tensor;
}

}  // namespace tensorpeek
