// A quantised block holds small integers, and the float16 factors that turn them into its values.
// Each product of a factor and integers is exact in a float32, so only the last addition rounds.

#include "formatter/array/ggml_dtypes.h"

#include <algorithm>
#include <array>
#include <span>

#include "formatter/array/ggml_blocks.h"

namespace tensorpeek {
namespace {

using namespace ggml_blocks;

struct Q40 {
  Float16 scale;
  Packed<16> low;

  double operator[](int i) const { return times(scale, field(low, 4, 16, i) - 8); }
};

struct Q41 {
  Float16 scale, minimum;
  Packed<16> low;

  double operator[](int i) const { return times(scale, field(low, 4, 16, i)) + times(minimum, 1); }
};

struct FiveBits {
  Packed<4> high;
  Packed<16> low;

  int operator[](int i) const { return field(low, 4, 16, i) + (16 * field(high, 1, 1, i)); }
};

struct Q50 {
  Float16 scale;
  FiveBits integers;

  double operator[](int i) const { return times(scale, integers[i] - 16); }
};

struct Q51 {
  Float16 scale, minimum;
  FiveBits integers;

  double operator[](int i) const { return times(scale, integers[i]) + times(minimum, 1); }
};

struct Q80 {
  Float16 scale;
  std::array<int8_t, 32> integers;

  double operator[](int i) const { return times(scale, integers[i]); }
};

// In the K types, each 16 or 32 of the 256 values have integer factors of their own as well.

struct Q2K {
  Packed<16> factors;
  Packed<64> low;
  Float16 scale, minimum;

  double operator[](int i) const {
    const int both = factors[i / 16];
    return times(scale, (both & 15) * field(low, 2, 32, i)) - times(minimum, both >> 4);
  }
};

struct Q3K {
  Packed<32> high;
  Packed<64> low;
  Packed<8> factors_low;
  Packed<4> factors_high;
  Float16 scale;

  double operator[](int i) const {
    const int factor = field(factors_low, 4, 8, i / 16) + (16 * field(factors_high, 2, 4, i / 16));
    return times(scale, factor - 32) * (field(low, 2, 32, i) + (4 * field(high, 1, 32, i)) - 4);
  }
};

/// Eight scales and eight minimums of 6 bits. The first four of each have a byte to themselves,
/// whose top bits belong to the last four; the low halves of those share a byte.
struct SixBitFactors {
  Float16 scale, minimum;
  Packed<4> scales, minimums, halves;

  double value(int part, int integer) const {
    const auto factor = [&](const Packed<4>& first, int half) {
      if (part < 4) return first[part] & 63;
      return ((halves[part - 4] >> (4 * half)) & 15) + (16 * (first[part - 4] >> 6));
    };
    return times(scale, factor(scales, 0) * integer) - times(minimum, factor(minimums, 1));
  }
};

struct Q4K {
  SixBitFactors factors;
  Packed<128> low;

  double operator[](int i) const { return factors.value(i / 32, field(low, 4, 32, i)); }
};

struct Q5K {
  SixBitFactors factors;
  Packed<32> high;
  Packed<128> low;

  double operator[](int i) const {
    return factors.value(i / 32, field(low, 4, 32, i) + (16 * field(high, 1, 32, i)));
  }
};

struct Q6K {
  Packed<128> low;
  Packed<64> high;
  std::array<int8_t, 16> factors;
  Float16 scale;

  double operator[](int i) const {
    return times(scale, factors[i / 16]) *
           (field(low, 4, 64, i) + (16 * field(high, 2, 32, i)) - 32);
  }
};

/// The 16 levels of the IQ4 types, which lie closer together near zero.
constexpr std::array<int8_t, 16> uneven_levels = {-127, -104, -83, -65, -49, -35, -22, -10,
                                                  1,    13,   25,  38,  53,  69,  89,  113};

struct IQ4NL {
  Float16 scale;
  Packed<16> levels;

  double operator[](int i) const { return times(scale, uneven_levels[field(levels, 4, 16, i)]); }
};

struct IQ4XS {
  Float16 scale;
  Packed<2> factors_high;
  Packed<4> factors_low;
  Packed<128> levels;

  double operator[](int i) const {
    const int factor = field(factors_low, 4, 1, i / 32) + (16 * field(factors_high, 2, 1, i / 32));
    return times(scale, factor - 32) * uneven_levels[field(levels, 4, 16, i)];
  }
};

struct Q10 {
  Float16 scale;
  Packed<16> is_positive;

  double operator[](int i) const { return times(scale, (2 * field(is_positive, 1, 1, i)) - 1); }
};

/// Each byte is a fraction of 256, whose first digits in base 3 are the values.
struct TQ10 {
  Packed<32> first;
  Packed<16> second;
  Packed<4> third;
  Float16 scale;

  static int digit(std::span<const uint8_t> group, int index) {
    constexpr std::array powers = {1, 3, 9, 27, 81};
    return group[index % group.size()] * powers[index / group.size()] % 256 * 3 / 256;
  }

  double operator[](int i) const {
    if (i < 160) return times(scale, digit(first, i) - 1);
    return times(scale, (i < 240 ? digit(second, i - 160) : digit(third, i - 240)) - 1);
  }
};

struct TQ20 {
  Packed<64> digits;
  Float16 scale;

  double operator[](int i) const { return times(scale, field(digits, 2, 32, i) - 1); }
};

// The FP4 types follow ggml where it departs from the formats' standards: no scale is a NaN, and a
// 4-bit zero has no sign.

double float4_at(std::span<const uint8_t> bytes, int group, int index) {
  return static_cast<double>(Float4E2M1FN{static_cast<uint8_t>(field(bytes, 4, group, index))}) +
         0.0;
}

struct MXFP4 {
  Minifloat<uint8_t, 8, 0, 127, Specials::none> scale;
  Packed<16> floats;

  double operator[](int i) const { return static_cast<double>(scale) * float4_at(floats, 16, i); }
};

struct NVFP4 {
  Packed<4> scales;
  Packed<32> floats;

  double operator[](int i) const {
    const uint8_t bits = scales[i / 16] == 127 ? 0 : scales[i / 16] & 127;
    return static_cast<double>(Minifloat<uint8_t, 4, 3, 7, Specials::none>{bits}) *
           float4_at(floats, 8, i);
  }
};

/// The other IQ types get their decoders from `with_codebook`.
constexpr DType named(std::string_view name, int size, int bytes) {
  return {name, DType::Kind::opaque, bytes, nullptr, size};
}

struct Numbered {
  int number;
  DType dtype;
};

std::span<const Numbered> numbered_types() {
  static const auto types = std::to_array<Numbered>({
      {0, dtype("float32")},
      {1, dtype("float16")},
      {2, decoded<Q40, 32>("q4_0")},
      {3, decoded<Q41, 32>("q4_1")},
      {6, decoded<Q50, 32>("q5_0")},
      {7, decoded<Q51, 32>("q5_1")},
      {8, decoded<Q80, 32>("q8_0")},
      {9, named("q8_1", 32, 36)},
      {10, decoded<Q2K, 256>("q2_K")},
      {11, decoded<Q3K, 256>("q3_K")},
      {12, decoded<Q4K, 256>("q4_K")},
      {13, decoded<Q5K, 256>("q5_K")},
      {14, decoded<Q6K, 256>("q6_K")},
      {15, named("q8_K", 256, 292)},
      {16, named("iq2_xxs", 256, 66)},
      {17, named("iq2_xs", 256, 74)},
      {18, named("iq3_xxs", 256, 98)},
      {19, named("iq1_s", 256, 50)},
      {20, decoded<IQ4NL, 32>("iq4_nl")},
      {21, named("iq3_s", 256, 110)},
      {22, named("iq2_s", 256, 82)},
      {23, decoded<IQ4XS, 256>("iq4_xs")},
      {24, dtype("int8")},
      {25, dtype("int16")},
      {26, dtype("int32")},
      {27, dtype("int64")},
      {28, dtype("float64")},
      {29, named("iq1_m", 256, 56)},
      {30, dtype("bfloat16")},
      {34, decoded<TQ10, 256>("tq1_0")},
      {35, decoded<TQ20, 256>("tq2_0")},
      {39, decoded<MXFP4, 32>("mxfp4")},
      {40, decoded<NVFP4, 64>("nvfp4")},
      {41, decoded<Q10, 128>("q1_0")},
  });
  return types;
}

}  // namespace

const DType* find_ggml_dtype(int number) {
  const auto found = std::ranges::find(numbered_types(), number, &Numbered::number);
  return found != numbered_types().end() ? &found->dtype : nullptr;
}

const DType* find_ggml_dtype(std::string_view name) {
  for (const Numbered& type : numbered_types()) {
    if (type.dtype.name == name) return &type.dtype;
  }
  return nullptr;
}

Result<const DType*> ggml_dtype(int number) {
  if (const DType* found = find_ggml_dtype(number)) return found;
  return fail("its type is number {}, which tensorpeek does not know: it is corrupt, or newer",
              number);
}

}  // namespace tensorpeek
