// Each block has 256 values. Every 4 or 8 of them are a vector of the codebook, and every 16 or 32
// have an odd factor. All of the arithmetic is exact in a float32.

#include "formatter/array/ggml_codebooks.h"

#include <algorithm>
#include <bit>

#include "formatter/array/ggml_blocks.h"

namespace tensorpeek {
namespace {

using namespace ggml_blocks;

struct Codebook {
  std::string_view symbol;
  int vectors, width;
  uint64_t checksum;  // FNV-1a
  std::vector<int8_t> values;

  /// The part of vector `index` that value `i` of a block takes.
  int at(int index, int i) const { return values[(index * width) + (i & (width - 1))]; }
};

Codebook iq1_book{"iq1s_grid", 2048, 8, 0x6703ed863501ae2e};
Codebook iq2_xxs_book{"iq2xxs_grid", 256, 8, 0xbb4ee025b5ac6e8e};
Codebook iq2_xs_book{"iq2xs_grid", 512, 8, 0xc9b1ee61e79909bd};
Codebook iq2_s_book{"iq2s_grid", 1024, 8, 0x123edd38a3b62b90};
Codebook iq3_xxs_book{"iq3xxs_grid", 256, 4, 0xdfa5dc83d6a155d5};
Codebook iq3_s_book{"iq3s_grid", 512, 4, 0xfa37020c25b44829};

uint64_t checksum_of(std::span<const int8_t> bytes) {
  uint64_t hash = 0xcbf29ce484222325;
  for (const int8_t byte : bytes) hash = (hash ^ static_cast<uint8_t>(byte)) * 0x100000001b3;
  return hash;
}

/// The `width` bits from bit `first` of a little-endian string. They lie within two bytes.
int bits_at(std::span<const uint8_t> bytes, int first, int width) {
  const int pair = bytes[first / 8] | bytes[(first + width - 1) / 8] << 8;
  return (pair >> (first % 8)) & ((1 << width) - 1);
}

int odd_factor(std::span<const uint8_t> bytes, int first, int width) {
  return (2 * bits_at(bytes, first, width)) + 1;
}

int sign_at(std::span<const uint8_t> bytes, int bit) { return 1 - (2 * bits_at(bytes, bit, 1)); }

/// Seven signs are stored, and the eighth makes the number of minuses even.
int sign_with_parity(std::span<const uint8_t> bytes, int first, int i) {
  if (i % 8 < 7) return sign_at(bytes, first + (i % 8));
  return 1 - (2 * (std::popcount(static_cast<unsigned>(bits_at(bytes, first, 7))) % 2));
}

/// The signs of 32 values, and then their factor.
struct SignsAndFactor {
  Packed<4> bits;

  int operator[](int i) const {
    return sign_with_parity(bits, 7 * (i / 8 % 4), i) * odd_factor(bits, 28, 4);
  }
};

struct IQ2XXS {
  struct Part {
    Packed<4> indices;
    SignsAndFactor factors;
  };

  Float16 scale;
  std::array<Part, 8> parts;

  double operator[](int i) const {
    const Part& part = parts[i / 32];
    return times(scale, part.factors[i] * iq2_xxs_book.at(part.indices[i / 8 % 4], i)) / 8;
  }
};

struct IQ2XS {
  Float16 scale;
  Packed<64> indices_and_signs;
  Packed<8> factors;

  double operator[](int i) const {
    const int word = 16 * (i / 8);
    return times(scale, odd_factor(factors, 4 * (i / 16), 4) *
                            iq2_xs_book.at(bits_at(indices_and_signs, word, 9), i) *
                            sign_with_parity(indices_and_signs, word + 9, i)) /
           8;
  }
};

struct IQ2S {
  Float16 scale;
  Packed<32> low, signs;
  Packed<8> high, factors;

  double operator[](int i) const {
    const int index = low[i / 8] + (256 * bits_at(high, 2 * (i / 8), 2));
    return times(scale, odd_factor(factors, 4 * (i / 16), 4) * iq2_s_book.at(index, i) *
                            sign_at(signs, i)) /
           8;
  }
};

struct IQ3XXS {
  Float16 scale;
  Packed<64> indices;
  std::array<SignsAndFactor, 8> factors;

  double operator[](int i) const {
    return times(scale, factors[i / 32][i] * iq3_xxs_book.at(indices[i / 4], i)) / 4;
  }
};

struct IQ3S {
  Float16 scale;
  Packed<64> low;
  Packed<8> high;
  Packed<32> signs;
  Packed<4> factors;

  double operator[](int i) const {
    const int index = low[i / 4] + (256 * bits_at(high, i / 4, 1));
    return times(
        scale, odd_factor(factors, 4 * (i / 32), 4) * iq3_s_book.at(index, i) * sign_at(signs, i));
  }
};

/// The IQ1 codebook holds -1, 0 and 1, which a block moves up or down by an eighth.
double shifted_level(int index, int i, int direction) {
  return iq1_book.at(index, i) + (direction / 8.0);
}

struct IQ1S {
  Float16 scale;
  Packed<32> low;
  /// Each 32 values have 16 bits: the tops of four indices, a factor and a direction.
  Packed<16> rest;

  double operator[](int i) const {
    const int word = 16 * (i / 32);
    const int index = low[i / 8] + (256 * bits_at(rest, word + (3 * (i / 8 % 4)), 3));
    return times(scale, odd_factor(rest, word + 12, 3)) *
           shifted_level(index, i, sign_at(rest, word + 15));
  }
};

struct IQ1M {
  Packed<32> low;
  /// Each 8 values have 4 bits: the top of an index, and a direction.
  Packed<16> high;
  /// Each 64 values have 16 bits: four factors, and a quarter of the block's scale.
  Packed<8> factors;

  double operator[](int i) const {
    Float16 scale{};
    for (int quarter = 0; quarter < 4; ++quarter)
      scale.bits |= bits_at(factors, (16 * quarter) + 12, 4) << (4 * quarter);
    const int index = low[i / 8] + (256 * bits_at(high, 4 * (i / 8), 3));
    return times(scale, odd_factor(factors, (16 * (i / 64)) + (3 * (i / 16 % 4)), 3)) *
           shifted_level(index, i, sign_at(high, (4 * (i / 8)) + 3));
  }
};

struct CodebookType {
  DType dtype;
  Codebook* book;
};

constexpr auto codebook_types = std::to_array<CodebookType>({
    {decoded<IQ1S, 256>("iq1_s"), &iq1_book},
    {decoded<IQ1M, 256>("iq1_m"), &iq1_book},
    {decoded<IQ2XXS, 256>("iq2_xxs"), &iq2_xxs_book},
    {decoded<IQ2XS, 256>("iq2_xs"), &iq2_xs_book},
    {decoded<IQ2S, 256>("iq2_s"), &iq2_s_book},
    {decoded<IQ3XXS, 256>("iq3_xxs"), &iq3_xxs_book},
    {decoded<IQ3S, 256>("iq3_s"), &iq3_s_book},
});

}  // namespace

Result<const DType*> with_codebook(const DType& named, const CodebookSearch& search) {
  const auto* type = std::ranges::find(codebook_types, named.name,
                                       [](const CodebookType& known) { return known.dtype.name; });
  if (type == codebook_types.end()) return &named;
  Codebook& book = *type->book;
  if (!book.values.empty()) return &type->dtype;
  const size_t size = static_cast<size_t>(book.vectors) * book.width;
  for (auto& candidate : search(book.symbol, fmt::format("dequantize_row_{}", named.name), size)) {
    if (candidate.size() != size || checksum_of(candidate) != book.checksum) continue;
    book.values = std::move(candidate);
    return &type->dtype;
  }
  return fail(
      "{} needs ggml's codebook {}, which was not found in the program: stop in one that has "
      "loaded "
      "libggml-base, or is not stripped",
      named.name, book.symbol);
}

}  // namespace tensorpeek
