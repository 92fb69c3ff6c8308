#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include "formatter/base/error.h"

namespace tensorpeek {

/// Holds one decoded element. Integers have their own fields, because a double would round them.
struct Element {
  union {
    double real = 0;
    int64_t integer;   // Signed integers use this field.
    uint64_t natural;  // Unsigned integers and bools use this one.
  };
  double imag = 0;
};

struct FloatFormat;

struct DType {
  enum class Kind : uint8_t { boolean, signed_integer, unsigned_integer, real, complex, opaque };
  /// Decodes whole blocks, giving `block_size` elements for each.
  using Decoder = void (*)(const std::byte* bytes, size_t blocks, Element* out);

  std::string_view name;
  Kind kind;
  int block_bytes;
  Decoder decode = nullptr;  // An opaque dtype has a name but no decoder.
  int block_size = 1;        // A quantised dtype stores this many elements together.
  /// This is set if the values, or their complex parts, are floats narrower than float32.
  const FloatFormat* minifloat = nullptr;

  bool is_floating() const { return kind == Kind::real || kind == Kind::complex; }
  /// Returns whether every value is also a float32, which needs fewer digits to read back.
  bool fits_float32() const {
    return block_size > 1 || block_bytes <= (kind == Kind::complex ? 8 : 4);
  }
};

std::span<const DType> all_dtypes();

/// Returns the dtype of exactly this name, which must exist.
const DType& dtype(std::string_view name);

/// Returns the built-in dtype of this kind and size (float16 for a 2-byte real), or null.
const DType* dtype_of(DType::Kind kind, int64_t bytes);

/// Parses a dtype as people type it, such as `bf16`, `float` or `torch.Float64`.
Result<const DType*> parse_dtype(std::string_view text);

/// Returns the dtype of the parts of a complex dtype, and any other dtype as it is.
const DType& part_dtype(const DType& whole);

}  // namespace tensorpeek
