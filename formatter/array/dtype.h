#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include "formatter/base/error.h"

namespace tensorpeek {

/// One decoded element. Integers have their own field, so that they never pass through a double.
struct Element {
  union {
    double real = 0;
    int64_t integer;   // signed integers
    uint64_t natural;  // unsigned integers and bool
  };
  double imag = 0;
};

struct DType {
  enum class Kind : uint8_t { boolean, signed_integer, unsigned_integer, real, complex, opaque };
  /// Decodes whole blocks, giving `block_size` elements for each.
  using Decoder = void (*)(const std::byte* bytes, size_t blocks, Element* out);

  std::string_view name;
  Kind kind;
  int block_bytes;
  Decoder decode = nullptr;  // null for an opaque dtype, which is named but has no values
  int block_size = 1;        // elements that are stored together

  bool is_floating() const { return kind == Kind::real || kind == Kind::complex; }
  /// Whether every value is a float32, which decides the digits that read back.
  bool fits_float32() const {
    return block_size > 1 || block_bytes <= (kind == Kind::complex ? 8 : 4);
  }
};

std::span<const DType> all_dtypes();

/// The dtype of exactly this name, which must exist.
const DType& dtype(std::string_view name);

/// The built-in dtype of this kind and size (float16 for a 2-byte real), or null.
const DType* dtype_of(DType::Kind kind, int64_t bytes);

/// A dtype as people type it: `bf16`, `float`, `torch.Float64`.
Result<const DType*> parse_dtype(std::string_view text);

}  // namespace tensorpeek
