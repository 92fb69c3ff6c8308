// A kernel works on one chunk at a time, which is up to 4096 elements of a tile. It takes them in
// one of five types, which between them hold every dtype exactly.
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

/// A chunk is small enough to stay in the L1 cache while a kernel makes several passes over it.
inline constexpr int chunk_size = 4096;

/// Holds a chunk. Integers of up to 16 bits become floats, and those that fit in 32 bits become
/// doubles. Only complex numbers are Elements.
using Numbers =
    std::variant<std::span<const float>, std::span<const double>, std::span<const int64_t>,
                 std::span<const uint64_t>, std::span<const Element>>;

/// One element of any dtype. A long double holds every 64-bit integer.
struct Scalar {
  long double real = 0, imag = 0;

  /// Returns NaN if either part is NaN.
  long double magnitude() const;
};

int size_of(const Numbers& numbers);

Scalar scalar_at(const Numbers& numbers, int i);

/// Returns the value of a real element, or the magnitude of a complex one.
long double real_at(const Numbers& numbers, int i);

/// Returns whether every part is a float32, whose square is exact in a double.
bool are_single(std::span<const Element> values);

inline double quick_magnitude(double real, double imag) {
  return std::sqrt((real * real) + (imag * imag));
}

/// Returns nothing unless the values pass `are_single`.
std::optional<std::vector<double>> quick_magnitudes(std::span<const Element> values);

/// Calls `use` with a span of the magnitudes.
void with_magnitudes(std::span<const Element> values, const auto& use) {
  if (const auto quick = quick_magnitudes(values)) return use(std::span(*quick));
  std::vector<long double> magnitudes;
  magnitudes.reserve(values.size());
  for (const Element& z : values) magnitudes.push_back(Scalar{z.real, z.imag}.magnitude());
  use(std::span<const long double>(magnitudes));
}

/// Formats a number with at most this many significant digits.
std::string rounded_text(long double value, int digits);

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
