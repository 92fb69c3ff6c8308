#include "formatter/array/kernels/numbers.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "formatter/array/kernels/vectorised.h"

namespace tensorpeek {
namespace {

using Kind = DType::Kind;

template <class T>
std::span<const T> view(std::span<const std::byte> bytes) {
  return {reinterpret_cast<const T*>(bytes.data()), bytes.size() / sizeof(T)};
}

// Unlike Minifloat's conversion, this one has no branches, and so can be vectorised.
float from_float16(uint32_t bits) {
  const uint32_t magnitude = bits & 0x7fff;
  const uint32_t rebiased = (magnitude << 13) + (magnitude >= 0x7c00 ? 224U << 23 : 112U << 23);
  const float subnormal = static_cast<float>(static_cast<int32_t>(magnitude)) * 0x1p-24F;
  const uint32_t widened = magnitude < 0x400 ? std::bit_cast<uint32_t>(subnormal) : rebiased;
  return std::bit_cast<float>(widened | (bits & 0x8000) << 16);
}

bool are_single(std::span<const Element> values) {
  const auto is_wide = [](double part) {
    return std::islessgreater(part, static_cast<float>(part));
  };
  return count_passing(0, static_cast<int>(values.size()), [=](int i) {
           return is_wide(values[i].real) | is_wide(values[i].imag);
         }) == 0;
}

}  // namespace

int size_of(const Numbers& numbers) {
  return std::visit([](auto values) { return static_cast<int>(values.size()); }, numbers);
}

Scalar scalar_at(const Numbers& numbers, int i) {
  return std::visit(
      [&]<class T>(std::span<const T> values) -> Scalar {
        if constexpr (std::is_same_v<T, Element>) {
          return {values[i].real, values[i].imag};
        } else {
          return {values[i]};
        }
      },
      numbers);
}

WideFloat real_at(const Numbers& numbers, int i) {
  const Scalar scalar = scalar_at(numbers, i);
  return std::holds_alternative<std::span<const Element>>(numbers) ? scalar.magnitude()
                                                                   : scalar.real;
}

std::optional<std::vector<double>> quick_magnitudes(std::span<const Element> values) {
  if (!are_single(values)) return std::nullopt;
  std::vector<double> magnitudes(values.size());
  vectorised([values, out = magnitudes.data()] {
#pragma omp simd
    for (size_t i = 0; i < values.size(); ++i)
      out[i] = quick_magnitude(values[i].real, values[i].imag);
  });
  return magnitudes;
}

std::vector<WideFloat> wide_magnitudes(std::span<const Element> values) {
  std::vector<WideFloat> magnitudes(values.size());
  vectorised([values, out = magnitudes.data()] {
    for (size_t i = 0; i < values.size(); ++i)
      out[i] = Scalar{values[i].real, values[i].imag}.magnitude();
  });
  return magnitudes;
}

Widener::Widener(const DType& dtype) : dtype_(&dtype) {
  if (dtype.kind != Kind::real || dtype.block_bytes != 1) return;
  for (int bits = 0; bits < 256; ++bits) {
    const auto stored = static_cast<std::byte>(bits);
    Element element;
    dtype.decode(&stored, 1, &element);
    float8_values_.push_back(static_cast<float>(element.real));
  }
}

template <class Stored, class Wide>
Numbers Widener::convert(std::span<const std::byte> bytes, std::vector<Wide>& wide,
                         const auto& one) {
  const auto stored = view<Stored>(bytes);
  wide.resize(stored.size());
  vectorised([stored, one, out = wide.data()] {
#pragma omp simd
    for (size_t i = 0; i < stored.size(); ++i) out[i] = static_cast<Wide>(one(stored[i]));
  });
  return std::span<const Wide>(wide);
}

template <class Byte, class Short, class Int, class Long>
Numbers Widener::integers(std::span<const std::byte> bytes) {
  const auto same = [](auto stored) { return stored; };
  if (dtype_->block_bytes == 1) return convert<Byte>(bytes, floats_, same);
  if (dtype_->block_bytes == 2) return convert<Short>(bytes, floats_, same);
  if (dtype_->block_bytes == 4) return convert<Int>(bytes, doubles_, same);
  const auto longs = view<Long>(bytes);
  const auto is_wide = [longs](int i) { return longs[i] != static_cast<Int>(longs[i]); };
  if (count_passing(0, static_cast<int>(longs.size()), is_wide) > 0) return longs;
  return convert<Long>(bytes, doubles_, [](Long stored) { return static_cast<Int>(stored); });
}

Numbers Widener::reals(std::span<const std::byte> bytes) {
  if (dtype_->block_bytes == 8) return view<double>(bytes);
  if (dtype_->block_bytes == 4) return view<float>(bytes);
  if (dtype_->block_bytes == 1) {
    return convert<uint8_t>(bytes, floats_,
                            [table = float8_values_.data()](uint8_t bits) { return table[bits]; });
  }
  if (dtype_->name == "float16")
    return convert<uint16_t>(bytes, floats_, [](uint32_t bits) { return from_float16(bits); });
  return convert<uint16_t>(bytes, floats_,
                           [](uint32_t bits) { return std::bit_cast<float>(bits << 16); });
}

Numbers Widener::operator()(std::span<const std::byte> bytes) {
  switch (dtype_->kind) {
    case Kind::boolean:
      return convert<uint8_t>(bytes, floats_, [](uint8_t bits) { return bits != 0 ? 1 : 0; });
    case Kind::signed_integer:
      return integers<int8_t, int16_t, int32_t, int64_t>(bytes);
    case Kind::unsigned_integer:
      return integers<uint8_t, uint16_t, uint32_t, uint64_t>(bytes);
    case Kind::real:
      return reals(bytes);
    default:
      elements_.resize(bytes.size() / dtype_->block_bytes);
      dtype_->decode(bytes.data(), elements_.size(), elements_.data());
      return std::span<const Element>(elements_);
  }
}

}  // namespace tensorpeek
