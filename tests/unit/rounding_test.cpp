#include "formatter/array/rounding.h"

#include <array>
#include <bit>
#include <cmath>
#include <map>

#include "tests/unit/property.h"

namespace tensorpeek {
namespace {

/// Decodes every bit pattern of a narrow float, and maps each finite value to its bits.
std::map<double, int> values_of(const DType& type) {
  const int part_bytes = type.block_bytes / (type.kind == DType::Kind::complex ? 2 : 1);
  std::map<double, int> values;
  for (int bits = 0; bits < 1 << (8 * part_bytes); ++bits) {
    Element element;
    type.decode(std::bit_cast<std::array<std::byte, 4>>(bits).data(), 1, &element);
    if (std::isfinite(element.real)) values.emplace(element.real, bits);
  }
  return values;
}

void check_neighbours(const DType& type, double low, double high, double tie) {
  const double middle = (low + high) / 2;
  ASSERT_EQ(rounded_to(type, low), low);
  ASSERT_EQ(rounded_to(type, std::nextafter(middle, low)), low);
  ASSERT_EQ(rounded_to(type, middle), tie);
  ASSERT_EQ(rounded_to(type, std::nextafter(middle, high)), high);
  ASSERT_EQ(rounded_to(type, high), high);
}

TEST(Rounding, GivesTheNearestValueOfEachNarrowFloat) {
  for (const DType& type : all_dtypes()) {
    if (!type.is_floating() || type.block_bytes > (type.kind == DType::Kind::real ? 2 : 4))
      continue;
    SCOPED_TRACE(type.name);
    const auto values = values_of(type);
    for (auto high = std::next(values.begin()); high != values.end(); ++high) {
      const auto [low, low_bits] = *std::prev(high);
      // With no mantissa to be even, a tie goes up, as in PyTorch.
      const bool goes_down = low_bits % 2 == 0 && type.name != "float8_e8m0fnu";
      ASSERT_NO_FATAL_FAILURE(
          check_neighbours(type, low, high->first, goes_down ? low : high->first));
    }
    const double highest = values.rbegin()->first;
    EXPECT_FALSE(std::isfinite(rounded_to(type, 2 * highest)));
    EXPECT_FALSE(std::isfinite(rounded_to(type, -2 * highest)));
  }
}

TEST(Rounding, GivesOnlyTheSpecialValuesThatADtypeHas) {
  EXPECT_EQ(rounded_to(dtype("float16"), 65519), 65504);
  EXPECT_EQ(rounded_to(dtype("float16"), -65520), -INFINITY);
  EXPECT_EQ(rounded_to(dtype("float8_e4m3fn"), 464), 448);
  EXPECT_TRUE(std::isnan(rounded_to(dtype("float8_e4m3fn"), 465)));
  EXPECT_TRUE(std::isnan(rounded_to(dtype("float8_e4m3fnuz"), INFINITY)));
  EXPECT_TRUE(std::isnan(rounded_to(dtype("float8_e8m0fnu"), 0)));
  EXPECT_TRUE(std::signbit(rounded_to(dtype("float8_e5m2"), -1e-30)));
  EXPECT_FALSE(std::signbit(rounded_to(dtype("float8_e5m2fnuz"), -1e-30)));
}

PROPERTY(Rounding, AgreesWithTheProcessor) {
  const double value = std::ldexp(pick(-(1 << 26), 1 << 26), static_cast<int>(pick(-180, 110)));
  for (const char* name : {"float32", "complex64"})
    RC_ASSERT(rounded_to(dtype(name), value) == static_cast<float>(value));
  for (const char* name : {"float64", "complex128"})
    RC_ASSERT(rounded_to(dtype(name), value) == value);
}

TEST(Rounding, AddsFloat8InFloat32) {
  EXPECT_EQ(sum(dtype("float8_e4m3fn"), {.real = 448}, {.real = 1}).real, 449);
  EXPECT_EQ(sum(dtype("float16"), {.real = 2048}, {.real = 1}).real, 2048);
}

}  // namespace
}  // namespace tensorpeek
