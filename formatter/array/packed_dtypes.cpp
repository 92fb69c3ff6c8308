#include "formatter/array/packed_dtypes.h"

#include <algorithm>
#include <array>

#include "formatter/array/ggml_dtypes.h"
#include "formatter/array/minifloat.h"

namespace tensorpeek {
namespace {

template <DType::Kind K, int Bits>
void unpack(const std::byte* bytes, size_t count, Element* out) {
  for (const std::byte byte : std::span(bytes, count)) {
    for (int shift = 0; shift < 8; shift += Bits) {
      const auto bits = static_cast<uint8_t>(byte >> shift & std::byte{(1 << Bits) - 1});
      if constexpr (K == DType::Kind::real) {
        *out++ = {.real = static_cast<double>(Float4E2M1FN{bits})};
      } else {
        const bool is_negative = K == DType::Kind::signed_integer && bits >> (Bits - 1) != 0;
        *out++ = {.integer = bits - (is_negative ? 1 << Bits : 0)};
      }
    }
  }
}

template <DType::Kind K, int Bits>
constexpr DType packed_as(std::string_view name) {
  return {name, K, 1, unpack<K, Bits>, 8 / Bits};
}

constexpr std::array packed_dtypes = {
    packed_as<DType::Kind::signed_integer, 2>("int2"),
    packed_as<DType::Kind::signed_integer, 4>("int4"),
    packed_as<DType::Kind::unsigned_integer, 2>("uint2"),
    packed_as<DType::Kind::unsigned_integer, 4>("uint4"),
    packed_as<DType::Kind::real, 4>("float4_e2m1fn"),
};

}  // namespace

const DType* find_stored_dtype(std::string_view name) {
  for (const std::span<const DType> group : {all_dtypes(), std::span<const DType>(packed_dtypes)}) {
    const auto found = std::ranges::find(group, name, &DType::name);
    if (found != group.end()) return &*found;
  }
  return nullptr;
}

Result<const DType*> parse_stored_dtype(std::string_view text) {
  if (const DType* found = find_stored_dtype(text == "e2m1" ? "float4_e2m1fn" : text)) return found;
  const DType* blocks = find_ggml_dtype(text);
  return blocks != nullptr && blocks->decode != nullptr ? blocks : parse_dtype(text);
}

Result<Layout> with_packed_axis(Layout bytes, const DType& packed) {
  bool overflows = __builtin_mul_overflow(bytes.offset, packed.block_size, &bytes.offset);
  for (int64_t& stride : bytes.strides)
    overflows = __builtin_mul_overflow(stride, packed.block_size, &stride) || overflows;
  if (overflows) return fail("its strides or its offset reach beyond any address");
  bytes.shape.push_back(packed.block_size);
  bytes.strides.push_back(1);
  return bytes;
}

}  // namespace tensorpeek
