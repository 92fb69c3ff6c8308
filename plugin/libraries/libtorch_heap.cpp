#include "plugin/libraries/libtorch_heap.h"

#include <algorithm>

#include "formatter/numeric/words.h"
#include "plugin/core/progress.h"
#include "plugin/libraries/libtorch_impl.h"
#include "plugin/memory/host_memory.h"

namespace tensorpeek {
namespace {

constexpr size_t block_words = size_t{32} << 10;

std::vector<Address> vtables(const Program& program) {
  constexpr Address first_function = 16;
  std::vector<Address> found;
  for (const char* name : {"3c1010TensorImpl", "2at16SparseTensorImpl", "2at19SparseCsrTensorImpl",
                           "2at11QTensorImpl"}) {
    for (const Address symbol : program.debugger().find_symbol(fmt::format("_ZTVN{}E", name), ""))
      found.push_back(symbol + first_function);
  }
  return found;
}

/// Nothing for a freed tensor, or for a stray copy of the vtable's address.
std::optional<HeapTensor> live_tensor(const Program& program, Address address) {
  const auto impl = load_torch_impl(program, address);
  if (!impl) return std::nullopt;
  const auto tensor = read_torch_impl(program, address).and_then([&](const Descriptor& read) {
    return validate(program, read);
  });
  if (!tensor) return std::nullopt;
  const Address storage = impl->members.storage;
  if (storage == 0) return HeapTensor{address, tensor->header()};
  const auto owner = class_of_object(program, storage);
  const auto memory = program.read<TorchStorage>(storage + impl->layout.first_member);
  if (!owner || !owner->is_a("c10::StorageImpl") || !memory || memory->bytes < 0)
    return std::nullopt;
  return HeapTensor{address, tensor->header(), memory->data, memory->data == 0 ? 0 : memory->bytes};
}

}  // namespace

Result<std::vector<HeapTensor>> find_torch_tensors(const Program& program) {
  TRY(torch_layout(program));
  const std::vector<Address> wanted = vtables(program);
  std::vector<Region> regions = program.debugger().writable_regions();
  // Reading a device's mapping could have effects, and no heap is in one.
  std::erase_if(regions, [](const Region& region) { return region.file.starts_with("/dev/"); });
  if (wanted.empty()) return fail("the debugger cannot find the vtable of c10::TensorImpl");
  if (regions.empty()) return fail("the debugger cannot list the program's memory");
  int64_t total = 0;
  for (const Region& region : regions) total += static_cast<int64_t>(region.end - region.begin);

  Progress progress(program.debugger(), total);
  std::vector<HeapTensor> tensors;
  std::vector<uint64_t> buffer(block_words);
  for (const Region& region : regions) {
    for (Address at = region.begin; region.end - at >= sizeof(Address);) {
      const auto words =
          std::span(buffer).first(std::min(block_words, (region.end - at) / sizeof(Address)));
      const Piece piece{at, std::as_writable_bytes(words)};
      // What a hole leaves in the buffer is stale, and fails the check of each candidate.
      read_host_memory(program, {&piece, 1});
      for (const size_t index : find_words(words, wanted)) {
        if (auto tensor = live_tensor(program, at + (index * sizeof(Address))))
          tensors.push_back(*std::move(tensor));
      }
      at += words.size_bytes();
      TRY(progress.advance(std::ssize(piece.into)));
    }
  }
  return tensors;
}

}  // namespace tensorpeek
