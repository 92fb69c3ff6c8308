#include "formatter/array/kernels/specials.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include "formatter/array/kernels/vectorised.h"
#include "formatter/array/minifloat.h"
#include "formatter/array/tiling.h"

namespace tensorpeek {
namespace {

template <class Bits>
void add_bits(SpecialValues& found, Bits bits, Bits infinite) {
  constexpr Bits sign = Bits{1} << (8 * sizeof(Bits) - 1);
  found.nan |= static_cast<Bits>(bits & ~sign) > infinite;
  found.plus_infinity |= bits == infinite;
  found.minus_infinity |= bits == (infinite | sign);
  found.lowest |= bits == ((infinite - 1) | sign);
}

/// `infinite` holds the bits of +inf. Most runs have nothing special, and take only the first loop.
template <class Bits>
void add_run(SpecialValues& found, const std::byte* bytes, int64_t count, int64_t stride,
             Bits infinite) {
  constexpr Bits magnitude = static_cast<Bits>(~Bits{0}) >> 1;
  const auto at = [bytes](int64_t i) {
    Bits bits;
    std::memcpy(&bits, bytes + (i * static_cast<int64_t>(sizeof bits)), sizeof bits);
    return bits;
  };
  const auto largest = [=] {
    Bits most = 0;
    for (int64_t i = 0; i < count; ++i) most = std::max<Bits>(most, at(i) & magnitude);
    return most;
  };
  if (stride == 1 && vectorised(largest) < infinite - 1) return;
  for (int64_t i = 0; i < count; ++i) add_bits(found, at(i * stride), infinite);
}

/// Counts and strides are in blocks. This is for the dtypes that are not in IEEE's formats.
void add_decoded(SpecialValues& found, const std::byte* bytes, int64_t count, int64_t stride,
                 const DType& dtype) {
  std::vector<Element> block(dtype.block_size);
  for (int64_t i = 0; i < count; ++i) {
    dtype.decode(bytes + (i * stride * dtype.block_bytes), 1, block.data());
    for (const Element& element : block) found.add(element.real);
  }
}

void add_reals(SpecialValues& found, const std::byte* bytes, int64_t count, int64_t stride,
               const DType& dtype) {
  const int width = dtype.block_size == 1 ? dtype.block_bytes : 0;
  if (width == 8) return add_run(found, bytes, count, stride, uint64_t{0x7ff} << 52);
  if (width == 4) return add_run(found, bytes, count, stride, uint32_t{0xff} << 23);
  if (width != 2) return add_decoded(found, bytes, count / dtype.block_size, stride, dtype);
  const int shift = dtype.minifloat->mantissa_bits;
  add_run(found, bytes, count, stride, static_cast<uint16_t>(0x7fff >> shift << shift));
}

}  // namespace

void SpecialValues::add(const SpecialValues& other) {
  nan |= other.nan;
  plus_infinity |= other.plus_infinity;
  minus_infinity |= other.minus_infinity;
  lowest |= other.lowest;
}

void SpecialValues::add(double value) {
  add_bits(*this, std::bit_cast<uint64_t>(value), uint64_t{0x7ff} << 52);
}

SpecialValues special_values_in(const std::byte* data, const DType& dtype, const Layout& layout) {
  if (!dtype.is_floating() || element_count(layout.shape) == 0) return {};
  if (dtype.kind == DType::Kind::complex) {
    Layout parts = layout;
    parts.offset *= 2;
    for (int64_t& stride : parts.strides) stride *= 2;
    parts.shape.push_back(2);
    parts.strides.push_back(1);
    return special_values_in(data, part_dtype(dtype), parts);
  }

  SpecialValues found;
  // A run is taken in parts, so that one special value does not slow the whole of it.
  const auto add = [&](int64_t offset, int64_t count, int64_t stride) {
    constexpr int64_t part = 4096;
    for (int64_t done = 0; done < count; done += part) {
      const int64_t block = (offset + (done * stride)) / dtype.block_size;
      add_reals(found, data + (block * dtype.block_bytes), std::min(part, count - done), stride,
                dtype);
    }
  };
  if (layout.is_row_major()) {
    add(layout.offset, element_count(layout.shape), 1);
    return found;
  }
  std::vector<size_t> axes = storage_order(layout);
  std::erase_if(axes, [&](size_t axis) { return layout.strides[axis] == 0; });
  const Layout ordered = coalesced(with_axes(layout, axes));
  const int64_t total = element_count(ordered.shape);
  for (int64_t first = 0; first < total; first += ordered.shape.back())
    add(offset_at(ordered, first), ordered.shape.back(), ordered.strides.back());
  return found;
}

}  // namespace tensorpeek
