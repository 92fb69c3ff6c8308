// These tests compare the vectorised kernels with plain loops. test_processors.py also runs them on
// older processors.

#include <cmath>
#include <random>

#include "formatter/array/kernels/comparison.h"
#include "formatter/array/kernels/search.h"
#include "formatter/array/kernels/statistics.h"
#include "tests/unit/property.h"

namespace tensorpeek {
namespace {

/// Holds a chunk of random bytes, some of them zeros, with the elements that they decode to.
struct RandomChunk {
  const DType& dtype;
  std::vector<std::byte> bytes;
  std::vector<Scalar> scalars;
  Widener widen{dtype};

  RandomChunk(const DType& type, int64_t count) : dtype(type), bytes(count * type.block_bytes) {
    std::mt19937 random(pick(0, 1000));
    const int64_t live_bytes = pick(1, 8);
    for (size_t i = 0; i < bytes.size(); ++i)
      bytes[i] = static_cast<std::byte>(static_cast<int64_t>(i % 8) < live_bytes ? random() : 0);
    std::vector<Element> elements(count);
    dtype.decode(bytes.data(), count, elements.data());
    for (const Element& element : elements) scalars.push_back(scalar_of(element));
  }

  Scalar scalar_of(const Element& element) const {
    if (dtype.is_floating()) return {element.real, element.imag};
    if (dtype.kind == DType::Kind::signed_integer) return {element.integer};
    return {element.natural};
  }
  WideFloat real(size_t i) const {
    return dtype.kind == DType::Kind::complex ? scalars[i].magnitude() : scalars[i].real;
  }
  Numbers numbers() { return widen(bytes); }
};

const DType& any_dtype() { return all_dtypes()[pick(0, std::ssize(all_dtypes()) - 1)]; }

const Layout in_order = Layout::row_major({chunk_size});

bool is_near(const WideFloat& a, const WideFloat& b, const WideFloat& scale) {
  return abs(a - b) <= 1e-11 * scale;
}

PROPERTY(Kernels, Statistics) {
  RandomChunk chunk(any_dtype(), pick(1, 700));
  Statistics statistics(pick(0, 1) == 0 ? 7 : 20);
  statistics.add(chunk.numbers(), {in_order, 0, true});

  std::vector<WideFloat> finite;
  int64_t nans = 0;
  for (size_t i = 0; i < chunk.scalars.size(); ++i) {
    nans += isnan(chunk.real(i)) ? 1 : 0;
    if (isfinite(chunk.real(i))) finite.push_back(chunk.real(i));
  }
  RC_ASSERT(statistics.finite == std::ssize(finite) && statistics.nans == nans);
  RC_ASSERT(statistics.infinities == std::ssize(chunk.scalars) - std::ssize(finite) - nans);
  RC_ASSERT(statistics.zeros == std::ranges::count(finite, 0));
  if (finite.empty()) return;
  const auto [min, max] = std::ranges::minmax(finite);
  const WideFloat scale = std::max(-min, max);
  WideFloat mean = 0;
  WideFloat variance = 0;
  for (const WideFloat& value : finite) mean += value / finite.size();
  for (const WideFloat& value : finite) variance += (value - mean) * (value - mean) / finite.size();
  RC_ASSERT(is_near(statistics.min.value, min, abs(min)));
  RC_ASSERT(is_near(chunk.real(statistics.max.flat_index), max, abs(max)));
  RC_ASSERT(is_near(statistics.mean(), mean, scale));
  RC_ASSERT(is_near(statistics.deviation(), sqrt(variance), scale));
}

PROPERTY(Kernels, Search) {
  RandomChunk chunk(any_dtype(), pick(1, 700));
  Search search({Condition::Test::over, 1}, chunk.dtype, 1);
  search.add(chunk.numbers(), {in_order, 0, true});

  std::vector<int64_t> flat_indices;
  for (size_t i = 0; i < chunk.scalars.size(); ++i) {
    if (chunk.real(i) > 1) flat_indices.push_back(static_cast<int64_t>(i));
  }
  RC_ASSERT(search.count == std::ssize(flat_indices));
  if (!flat_indices.empty()) RC_ASSERT(search.first.at(0).flat_index == flat_indices[0]);
}

PROPERTY(Kernels, Comparison) {
  const int64_t count = pick(1, 700);
  RandomChunk actual(any_dtype(), count);
  RandomChunk expected(pick(0, 1) == 0 ? actual.dtype : any_dtype(), count);
  const Tolerance tolerance{0.3183099, 2.7182818};
  Comparison comparison(tolerance, {int64_t{1} << 30});
  comparison.add(actual.numbers(), expected.numbers(), {in_order, 0, true});

  int64_t mismatches = 0;
  for (int64_t i = 0; i < count; ++i) {
    const Scalar a = actual.scalars[i];
    const Scalar b = expected.scalars[i];
    const WideFloat distance = Scalar{a.real - b.real, a.imag - b.imag}.magnitude();
    const bool close =
        isfinite(distance) && distance <= tolerance.atol + (tolerance.rtol * b.magnitude());
    mismatches += close || (a.real == b.real && a.imag == b.imag) ? 0 : 1;
  }
  RC_ASSERT(comparison.mismatches == mismatches);
}

}  // namespace
}  // namespace tensorpeek
