// What the decoders of ggml's quantised blocks share. A block is a struct with the block's bytes,
// whose `operator[]` gives one value.
#pragma once

#include <array>
#include <cstring>

#include "formatter/array/dtype.h"
#include "formatter/array/minifloat.h"

namespace tensorpeek::ggml_blocks {

template <size_t N>
using Packed = std::array<uint8_t, N>;

/// Field `index` of `width` bits. The fields fill the lowest bits of `group` bytes, then the next
/// lowest of the same bytes, and when those are full go on to the next group.
inline int field(std::span<const uint8_t> bytes, int width, int group, int index) {
  const int per_group = group * 8 / width;
  const int byte = (index / per_group * group) + (index % group);
  return (bytes[byte] >> (index % per_group / group * width)) & ((1 << width) - 1);
}

inline double times(Float16 factor, int integer) { return static_cast<double>(factor) * integer; }

template <class Block, int Size>
constexpr DType decoded(std::string_view name) {
  const auto decode = [](const std::byte* bytes, size_t blocks, Element* out) {
    for (; blocks > 0; --blocks, bytes += sizeof(Block)) {
      Block block{};
      std::memcpy(&block, bytes, sizeof block);
      for (int i = 0; i < Size; ++i) *out++ = {.real = static_cast<float>(block[i])};
    }
  };
  return {name, DType::Kind::real, sizeof(Block), decode, Size};
}

}  // namespace tensorpeek::ggml_blocks
