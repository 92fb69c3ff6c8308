#include "plugin/libraries/libtorch/heap.h"

#include "plugin/libraries/libtorch/tensor_impl.h"
#include "plugin/target/machine/processor.h"
#include "plugin/target/memory/line_cache.h"
#include "plugin/target/memory/scan.h"

namespace tensorpeek {
namespace {

std::vector<Address> vtables(const Program& program) {
  constexpr Address first_function = 16;
  std::vector<Address> found;
  for (const char* name : {"3c1010TensorImpl", "2at16SparseTensorImpl", "2at19SparseCsrTensorImpl",
                           "2at11QTensorImpl"}) {
    for (const Address symbol : program.symbols().find_symbol(fmt::format("_ZTVN{}E", name), ""))
      found.push_back(symbol + first_function);
  }
  return found;
}

/// Returns nullopt for a freed tensor, or for a stray copy of the vtable's address.
std::optional<HeapTensor> live_tensor(const Program& program, Address address) {
  LineCache lines(program);
  const auto impl = load_torch_impl(program, address);
  if (!impl) return std::nullopt;
  const auto tensor = describe_heap_tensor(program, address);
  if (!tensor) return std::nullopt;
  const Address storage = impl->members.storage;
  if (storage == 0) return HeapTensor{address, tensor->header()};
  const auto owner = class_of_object(program, storage);
  const auto memory = program.read<TorchStorage>(storage + impl->layout.first_member);
  if (!owner || !owner->is_a("c10::StorageImpl") || !memory || memory->bytes < 0)
    return std::nullopt;
  const bool is_allocation = tensor->device.kind == Device::Kind::cpu && memory->owns_data();
  return HeapTensor{address, tensor->header(), memory->data, memory->data == 0 ? 0 : memory->bytes,
                    is_allocation};
}

}  // namespace

Result<Descriptor> describe_heap_tensor(const Program& program, Address impl) {
  return validate(program, TRY(read_torch_impl(program, impl)));
}

Result<Heap> find_torch_tensors(const Program& program) {
  TRY(torch_layout(program));
  const std::vector<Address> wanted = vtables(program);
  if (wanted.empty()) return fail("the debugger cannot find the vtable of c10::TensorImpl");
  std::vector<HeapTensor> tensors;
  const int64_t unreadable = TRY(scan_memory(program, wanted, [&](Address address) -> AddressRange {
    const auto tensor = live_tensor(program, address);
    if (tensor) tensors.push_back(*tensor);
    if (!tensor || !tensor->owns_host_memory) return {};
    const Address data = untagged(program, tensor->data);
    return {data, data + tensor->storage_bytes};
  }));
  return Heap{std::move(tensors), unreadable};
}

}  // namespace tensorpeek
