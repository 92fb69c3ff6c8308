#include "plugin/agent/libtorch/tensors.h"

#include <algorithm>

namespace tensorpeek::agent::torch {
namespace {

struct DTypes : std::array<const DType*, torch_scalar_types.size()> {
  DTypes() : array() {
    for (const DType& dtype : all_dtypes()) {
      const auto* found = std::ranges::find(torch_scalar_types, dtype.name);
      if (found != torch_scalar_types.end()) (*this)[found - torch_scalar_types.begin()] = &dtype;
    }
  }
};

/// A weak reference leaves the elements free to be released, and keeps only the small object.
std::function<bool()> weak_reference_to(const void* storage) {
  // The weak count follows the strong one. Newer releases use its top bit for a flag.
  uint32_t& weak_count = member<uint32_t>(storage, mailbox().torch.first_member == 24 ? 16 : 12);
  __atomic_add_fetch(&weak_count, 1, __ATOMIC_RELAXED);
  const std::shared_ptr<const void> held(storage, [&weak_count](const void* object) {
    if ((__atomic_sub_fetch(&weak_count, 1, __ATOMIC_ACQ_REL) & INT32_MAX) != 0) return;
    const auto deleting_destructor =
        member<void (*)(const void*)>(member<const void*>(object, 0), 8);
    deleting_destructor(object);
  });
  return [held] { return __atomic_load_n(&reference_count(held.get()), __ATOMIC_RELAXED) > 0; };
}

Layout layout_of(const TorchGeometry& geometry) {
  const bool is_inline = geometry.rank <= TorchGeometry::inline_rank;
  const int64_t* sizes =
      is_inline ? geometry.sizes.data() : std::bit_cast<const int64_t*>(geometry.sizes[0]);
  const int64_t* strides = is_inline ? geometry.strides.data() : sizes + geometry.rank;
  return {
      {sizes, sizes + geometry.rank}, {strides, strides + geometry.rank}, geometry.storage_offset};
}

std::string_view device_name(int8_t type) {
  const auto index = static_cast<uint8_t>(type);
  return index < torch_device_types.size() ? torch_device_types[index] : "";
}

/// Finds the values of a dense tensor.
void locate_values(Operand& operand, const TorchStorage& storage) {
  const std::string_view device = device_name(storage.device_type);
  const int64_t count = element_count(operand.layout.shape);
  if (device == "meta" || count == 0) return;
  operand.is_partial = count * operand.dtype->block_bytes < storage.bytes;
  // A program may shrink or free a storage that tensors still use.
  const auto range = reach(operand.layout);
  if (storage.data == 0 || !range || range->lowest < 0 ||
      range->highest >= storage.bytes / operand.dtype->block_bytes) {
    operand.hidden_reason = "its result has no storage";
  } else if (device == "cpu") {
    operand.data = std::bit_cast<const std::byte*>(storage.data);
  } else if (device == "cuda") {
    operand.kernels = &torch_kernels;
    operand.hidden_reason = "a CUDA graph is being captured, or the GPU cannot search this dtype";
  } else {
    operand.hidden_reason = "its result is on a device other than the CPU and CUDA";
  }
}

}  // namespace

const void* storage_of(const TensorImpl* tensor) {
  const void* storage = member<const void*>(tensor, mailbox().torch.first_member);
  return storage != nullptr ? storage : tensor;
}

Operand describe(const TensorImpl* tensor) {
  Operand operand{.object = tensor, .storage = storage_of(tensor)};
  describe(operand);
  return operand;
}

void describe(Operand& operand) {
  const void* tensor = operand.object;
  const TorchLayout& layout = mailbox().torch;
  const auto& members = member<const TorchMembers>(tensor, layout.first_member);
  const auto& geometry = member<const TorchGeometry>(tensor, layout.geometry);
  operand.dtype_name = "unknown";
  if (geometry.dtype < std::min<size_t>(layout.dtype_count, torch_scalar_types.size())) {
    operand.dtype = lasting<DTypes>()[geometry.dtype];
    operand.dtype_name = torch_scalar_types[geometry.dtype];
  }
  if (!geometry.computes_sizes()) operand.layout = layout_of(geometry);

  // Python's `swap_tensors` refuses a tensor that has a weak reference, so only storages are
  // pinned.
  if (members.storage != 0) operand.pin = weak_reference_to;

  const uint64_t keys = geometry.keys;
  const std::string_view type = class_name(tensor);
  const bool is_plain = layout.low_key_count(keys, members) == 2 && !geometry.computes_sizes();
  // Quantised tensors hold integers, and a lazily zero one holds nothing.
  if (operand.dtype_name.starts_with('q') || layout.is_zero(keys)) return;
  if (operand.dtype == nullptr) {
    operand.hidden_reason = "its result has a dtype that tensorpeek does not decode";
  } else if (is_plain && type == "N3c1010TensorImplE" && members.storage != 0) {
    operand.has_lazy_signs = layout.is_conjugated(keys) || layout.is_negated(keys);
    locate_values(operand, member<const TorchStorage>(operand.storage, layout.first_member));
  } else if (type.find("functorch") != std::string_view::npos) {
    operand.hidden_reason = "it is inside a transform of torch.func";
  } else {
    operand.hidden_reason = "its result is a subclass, or has a layout of its own";
    const bool is_on_cpu = device_name(layout.own_device(geometry)[0]) == "cpu";
    if (is_plain && is_on_cpu && type == "N2at16SparseTensorImplE")
      operand.kernels = &torch_kernels;
  }
}

}  // namespace tensorpeek::agent::torch
