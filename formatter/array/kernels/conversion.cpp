#include "formatter/array/kernels/conversion.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include "formatter/array/kernels/vectorised.h"

namespace tensorpeek {
namespace {

template <class To, class From>
void convert_all(std::span<const From> from, To* to) {
  vectorised([=] {
#pragma omp simd
    for (size_t i = 0; i < from.size(); ++i) to[i] = static_cast<To>(from[i]);
  });
}

/// Encodes a float of 8 or 16 bits by looking it up among all of the dtype's values.
uint16_t narrow_float_bits(const DType& dtype, double value) {
  using Entry = std::pair<uint64_t, uint16_t>;
  const auto key = [](double x) { return std::isnan(x) ? UINT64_MAX : std::bit_cast<uint64_t>(x); };
  thread_local std::pair<const DType*, std::vector<Entry>> known;
  auto& [known_dtype, table] = known;
  if (std::exchange(known_dtype, &dtype) != &dtype) {
    table.clear();
    for (uint32_t bits = 0; bits < 1U << (8 * dtype.block_bytes); ++bits) {
      Element element;
      dtype.decode(reinterpret_cast<const std::byte*>(&bits), 1, &element);
      table.emplace_back(key(element.real), bits);
    }
    std::ranges::sort(table);
  }
  // The last of the NaNs is a quiet one. A dtype with one zero has no entry for the negative zero.
  const auto found = std::prev(std::ranges::upper_bound(table, key(value), {}, &Entry::first));
  return found->first == key(value) ? found->second : 0;
}

void store_real(double value, const DType& dtype, std::byte* out) {
  if (dtype.block_bytes == 8) {
    std::memcpy(out, &value, 8);
  } else if (const auto single = static_cast<float>(value); dtype.block_bytes == 4) {
    std::memcpy(out, &single, 4);
  } else {
    const uint16_t bits = narrow_float_bits(dtype, value);
    std::memcpy(out, &bits, dtype.block_bytes);
  }
}

}  // namespace

Domain domain_of(const DType& dtype) {
  if (dtype.kind == DType::Kind::boolean) return Domain::boolean;
  if (dtype.kind == DType::Kind::complex) return Domain::complex;
  return dtype.is_floating() ? Domain::real : Domain::integer;
}

const DType& dtype_of(Domain domain) {
  constexpr std::array names = {"bool", "int64", "float64", "complex128"};
  return dtype(names[static_cast<size_t>(domain)]);
}

template <class T>
Result<std::span<const T>> converted(const Numbers& numbers, std::vector<T>& buffer) {
  return std::visit(
      [&]<class From>(std::span<const From> from) -> Result<std::span<const T>> {
        if constexpr (std::is_same_v<From, T>) return from;
        buffer.resize(from.size());
        if constexpr (std::is_same_v<From, Element>) {
          if constexpr (std::is_same_v<T, Complex>)
            std::ranges::transform(from, buffer.begin(),
                                   [](const Element& z) { return Complex(z.real, z.imag); });
        } else if constexpr (std::is_same_v<T, Complex>) {
          std::ranges::transform(from, buffer.begin(),
                                 [](From x) { return Complex(static_cast<double>(x)); });
        } else if constexpr (!std::is_same_v<From, T>) {
          if constexpr (std::is_same_v<From, uint64_t> && std::is_integral_v<T>) {
            if (const uint64_t largest = std::ranges::max(from); largest > INT64_MAX)
              return fail(
                  "{} does not fit in int64, in which integers are computed: use astype(float64) "
                  "or view(int64)",
                  largest);
          }
          convert_all(from, buffer.data());
        }
        return std::span<const T>(buffer);
      },
      numbers);
}

template Result<std::span<const double>> converted(const Numbers&, std::vector<double>&);
template Result<std::span<const int64_t>> converted(const Numbers&, std::vector<int64_t>&);
template Result<std::span<const Complex>> converted(const Numbers&, std::vector<Complex>&);

Numbers as_numbers(std::span<const Complex> values) {
  static_assert(sizeof(Complex) == sizeof(Element));
  return std::span(reinterpret_cast<const Element*>(values.data()), values.size());
}

void store(const Numbers& numbers, const DType& dtype, std::byte* out) {
  const size_t size = dtype.block_bytes;
  std::visit(
      [&]<class T>(std::span<const T> values) {
        if constexpr (std::is_same_v<T, Element>) {
          const DType& part = part_dtype(dtype);
          for (size_t i = 0; i < values.size(); ++i) {
            store_real(values[i].real, part, out + (i * size));
            store_real(values[i].imag, part, out + (i * size) + (size / 2));
          }
        } else if (dtype.is_floating()) {
          for (size_t i = 0; i < values.size(); ++i)
            store_real(static_cast<double>(values[i]), dtype, out + (i * size));
        } else {
          // An integer's low bytes come first, as this machine is little-endian.
          for (size_t i = 0; i < values.size(); ++i) {
            const auto integer = static_cast<int64_t>(values[i]);
            size == 8 ? std::memcpy(out + (i * 8), &integer, 8)
                      : std::memcpy(out + (i * size), &integer, size);
          }
        }
      },
      numbers);
}

}  // namespace tensorpeek
