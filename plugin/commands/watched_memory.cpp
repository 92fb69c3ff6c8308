#include "plugin/commands/watched_memory.h"

#include <set>

#include "formatter/array/tiling.h"
#include "plugin/commands/c_types.h"
#include "plugin/tensor/sources/storage.h"

namespace tensorpeek {
namespace {

// A processor has four debug registers, and each watches one aligned word.
constexpr size_t debug_registers = 4;
constexpr int word_bytes = 8;

/// The distinct addresses of the elements, or nothing if the registers cannot cover so many.
std::optional<std::set<Address>> element_addresses(const Descriptor& tensor) {
  Layout layout = tensor.layout;
  for (size_t axis = 0; axis < layout.rank(); ++axis) {
    if (layout.strides[axis] == 0) layout.shape[axis] = 1;
  }
  // Elements may overlap or share a block, so there can be more of them than bytes.
  constexpr int64_t most_elements = 1024;
  const int64_t count = element_count(layout.shape);
  if (count > most_elements) return std::nullopt;
  std::set<Address> addresses;
  for (int64_t i = 0; i < count; ++i)
    addresses.insert(*program_address(tensor, offset_at(layout, i)));
  return addresses;
}

std::vector<AddressRange> joined_ranges(const std::set<Address>& cells, int cell_bytes) {
  std::vector<AddressRange> ranges;
  for (const Address cell : cells) {
    if (ranges.empty() || ranges.back().end != cell) ranges.push_back({cell, cell});
    ranges.back().end += cell_bytes;
  }
  return ranges;
}

/// The debuggers show the old and new cells, so those are the elements wherever that costs no more
/// registers than whole words do.
std::optional<WatchedMemory> in_registers(const Descriptor& tensor) {
  const auto elements = element_addresses(tensor);
  if (!elements) return std::nullopt;
  const int bytes = tensor.dtype->block_bytes;
  std::set<Address> words;
  for (const Address element : *elements) {
    for (Address word = element - (element % word_bytes); word < element + bytes;
         word += word_bytes)
      words.insert(word);
  }
  if (words.size() > debug_registers) return std::nullopt;

  const WatchedMemory typed{joined_ranges(*elements, bytes), c_type_of(*tensor.dtype), bytes, true};
  const bool is_aligned = !typed.c_type.empty() && *elements->begin() % bytes == 0;
  const bool is_cheap =
      elements->size() <= debug_registers || (typed.ranges.size() == 1 && bytes >= 4);
  if (is_aligned && is_cheap) return typed;
  return WatchedMemory{joined_ranges(words, word_bytes), "unsigned long", word_bytes, true};
}

}  // namespace

Result<WatchedMemory> watched_memory(const Descriptor& tensor) {
  TRY(check_has_values(tensor));
  if (element_count(tensor.layout.shape) == 0) return fail("it has no elements");
  if (tensor.device.kind != Device::Kind::cpu) {
    return fail("it is on {}, where no watchpoint sees a write: use 'tensor break'",
                tensor.device.name());
  }
  if (!program_address(tensor, tensor.layout.offset)) {
    return fail(
        "its elements are computed or copied, and not stored in the program: watch the tensor that "
        "they come from, as in 'tensor watch T, CONDITION'");
  }
  if (auto memory = in_registers(tensor)) return *std::move(memory);
  const AddressRange hull = tensor.source->storage()->range_of(tensor);
  const std::string_view type = c_type_of(*tensor.dtype);
  if (type.empty()) return WatchedMemory{{hull}, "unsigned char", 1, false};
  return WatchedMemory{{hull}, type, tensor.dtype->block_bytes, false};
}

std::optional<std::string> watchable_subscript(const Descriptor& tensor) {
  if (tensor.layout.rank() == 0) return std::nullopt;
  Descriptor start = tensor;
  start.layout.shape.assign(tensor.layout.rank(), 1);
  int64_t& length = start.layout.shape.back();
  length = std::min<int64_t>(tensor.layout.shape.back(), debug_registers * word_bytes);
  while (length > 0 && !in_registers(start)) --length;
  if (length == 0) return std::nullopt;
  std::string subscript = "[";
  for (size_t axis = 1; axis < tensor.layout.rank(); ++axis) subscript += "0, ";
  return fmt::format("{}:{}]", subscript, length);
}

}  // namespace tensorpeek
