// What the kernels work on: a chunk of elements, in one of five types that hold every dtype
// exactly.
#pragma once

#include <array>
#include <cmath>
#include <optional>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "formatter/array/dtype.h"

namespace tensorpeek {

/// The most elements in a chunk, which so stays in the processor's nearest cache.
inline constexpr int chunk_size = 4096;

/// Integers of up to 16 bits are floats here, those that fit in 32 are doubles, and an Element is
/// complex.
using Numbers =
    std::variant<std::span<const float>, std::span<const double>, std::span<const int64_t>,
                 std::span<const uint64_t>, std::span<const Element>>;

/// One element of any dtype. A long double holds every 64-bit integer.
struct Scalar {
  long double real = 0, imag = 0;

  /// NaN if either part is.
  long double magnitude() const;
};

int size_of(const Numbers& numbers);

Scalar scalar_at(const Numbers& numbers, int i);

/// The magnitude, of a complex element.
long double real_at(const Numbers& numbers, int i);

/// Whether every part is a float32, so that arithmetic in doubles loses nothing that matters.
bool are_single(std::span<const Element> values);

inline double quick_magnitude(double real, double imag) {
  return std::sqrt((real * real) + (imag * imag));
}

/// Nothing unless they `are_single`.
std::optional<std::vector<double>> quick_magnitudes(std::span<const Element> values);

/// Calls `use` with a span of the magnitudes.
void with_magnitudes(std::span<const Element> values, const auto& use) {
  if (const auto quick = quick_magnitudes(values)) return use(std::span(*quick));
  std::vector<long double> magnitudes;
  magnitudes.reserve(values.size());
  for (const Element& z : values) magnitudes.push_back(Scalar{z.real, z.imag}.magnitude());
  use(std::span<const long double>(magnitudes));
}

/// With the shortest digits that read back.
std::string scalar_text(const Scalar& scalar, const DType& dtype);

/// With at most this many significant digits.
std::string rounded_text(long double value, int digits);

/// Turns the stored bytes of a built-in dtype into Numbers.
class Widener {
 public:
  explicit Widener(const DType& dtype);

  /// `bytes` are aligned, and hold at most a chunk. The result lasts until the next call.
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
