// A kernel works on one chunk at a time, which is up to 4096 elements of a tile. It takes them in
// one of five types, which between them hold every dtype exactly.
#pragma once

#include <array>
#include <cmath>
#include <limits>
#include <optional>
#include <span>
#include <variant>
#include <vector>

#include "formatter/array/dtype.h"
#include "formatter/array/wide_float.h"

namespace tensorpeek {

inline constexpr double infinity = std::numeric_limits<double>::infinity();

/// A chunk is small enough to stay in the L1 cache while a kernel makes several passes over it.
inline constexpr int chunk_size = 4096;

/// Holds a chunk. Integers of up to 16 bits become floats, and those that fit in 32 bits become
/// doubles. Only complex numbers are Elements.
using Numbers =
    std::variant<std::span<const float>, std::span<const double>, std::span<const int64_t>,
                 std::span<const uint64_t>, std::span<const Element>>;

/// Holds one element of any dtype exactly.
struct Scalar {
  WideFloat real = 0, imag = 0;

  /// Returns NaN if either part is NaN.
  WideFloat magnitude() const { return hypot(real, imag); }
};

int size_of(const Numbers& numbers);

Scalar scalar_at(const Numbers& numbers, int i);

/// Returns the value of a real element, or the magnitude of a complex one.
WideFloat real_at(const Numbers& numbers, int i);

/// This is accurate only if the squares of the parts fit in a double.
inline double quick_magnitude(double real, double imag) {
  return std::sqrt((real * real) + (imag * imag));
}

/// Returns nothing unless every part is a float32, whose square is exact in a double.
std::optional<std::vector<double>> quick_magnitudes(std::span<const Element> values);
std::vector<WideFloat> wide_magnitudes(std::span<const Element> values);

/// Calls `use` with a span of the magnitudes, in a type that is more precise than the parts.
void with_magnitudes(std::span<const Element> values, const auto& use) {
  if (const auto quick = quick_magnitudes(values)) return use(std::span(*quick));
  const std::vector<WideFloat> wide = wide_magnitudes(values);
  use(std::span(wide));
}

/// Turns the stored bytes of a built-in dtype into Numbers.
class Widener {
 public:
  explicit Widener(const DType& dtype);

  /// `bytes` must be aligned and hold at most a chunk. The result is valid until the next call.
  Numbers operator()(std::span<const std::byte> bytes);

 private:
  template <class Stored, class Wide>
  Numbers convert(std::span<const std::byte> bytes, std::vector<Wide>& wide, const auto& one);
  template <class Byte, class Short, class Int, class Long>
  Numbers integers(std::span<const std::byte> bytes);
  Numbers reals(std::span<const std::byte> bytes);

  const DType* dtype_;
  std::vector<float> floats_, float8_values_;
  std::vector<double> doubles_;
  std::vector<Element> elements_;
};

}  // namespace tensorpeek
