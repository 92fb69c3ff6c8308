// The kernels' tests use WideFloat as their reference, so these check it against exact integers and
// known digits.

#include "formatter/array/wide_float.h"

#include <fmt/format.h>

#include <bit>

#include "formatter/array/decimal.h"
#include "tests/unit/property.h"

namespace tensorpeek {
namespace {

__extension__ using Int128 = __int128;

int64_t any_integer() {
  return *rc::gen::resize(100, rc::gen::arbitrary<int64_t>()) >> pick(0, 40);
}

double any_finite_double() {
  return std::bit_cast<double>(pick(0, (int64_t{0x7ff} << 52) - 1)) * (pick(0, 1) == 0 ? 1 : -1);
}

PROPERTY(WideFloat, IsExactForIntegers) {
  const int64_t a = any_integer();
  const uint64_t b = pick(0, 1) == 0 ? any_integer() : static_cast<uint64_t>(a) + pick(-1, 1);
  RC_ASSERT(static_cast<int64_t>(WideFloat(a)) == a && static_cast<uint64_t>(WideFloat(b)) == b);
  RC_ASSERT((WideFloat(a) < b) == (Int128{a} < Int128{b}));
  RC_ASSERT(rounded_text(WideFloat(a) - b, 25) == fmt::to_string(Int128{a} - Int128{b}));
  const int64_t factor = pick(1, 1 << 30);
  RC_ASSERT(rounded_text(WideFloat(b) * factor, 30) == fmt::to_string(Int128{b} * factor));
  for (const char* suffix : {"", ".0", "00e-2"})
    RC_ASSERT(parse_wide_float(fmt::format("{}{}", b, suffix)) == WideFloat(b));
}

PROPERTY(WideFloat, CoversTheRangeOfDoubles) {
  const double a = any_finite_double();
  const double b = any_finite_double();
  RC_ASSERT((WideFloat(a) < b) == (a < b));
  RC_ASSERT(static_cast<double>(WideFloat(a) + b) == a + b);
  RC_ASSERT(sqrt(WideFloat(a) * a) == std::abs(a));
  RC_ASSERT(b == 0 || abs((WideFloat(a) / b * b) - a) <= abs(WideFloat(a)) * WideFloat::epsilon);
  RC_ASSERT(static_cast<double>(*parse_wide_float(fmt::format("{:.17e}", a))) == a);
}

TEST(WideFloat, KeepsDigitsBeyondADouble) {
  constexpr double largest = std::numeric_limits<double>::max();
  EXPECT_EQ(rounded_text(sqrt(WideFloat(2)), 29), "1.4142135623730950488016887242");
  EXPECT_EQ(rounded_text(hypot(WideFloat(largest), largest), 7), "2.542322e+308");
  EXPECT_EQ(rounded_text(hypot(WideFloat(5e-324), 5e-324), 7), "6.987143e-324");
  EXPECT_TRUE(*parse_wide_float("1e400") > largest && isfinite(*parse_wide_float("1e400")));
  EXPECT_TRUE(*parse_wide_float("-1e-400") < 0);
  for (const char* text : {"", "-", "1e", "1.2.3", "1e99999"}) EXPECT_FALSE(parse_wide_float(text));
}

TEST(WideFloat, TreatsSpecialValuesAsADoubleDoes) {
  const std::initializer_list<double> values = {0., -0., 2., -0x1p300, INFINITY, -INFINITY, NAN};
  const auto is_same = [](const WideFloat& a, double b) {
    return static_cast<double>(a) == b || (isnan(a) && isnan(b));
  };
  for (const double a : values) {
    for (const double b : values) {
      const WideFloat wide = a;
      EXPECT_TRUE((wide <=> b) == (a <=> b) && (wide == b) == (a == b)) << a << ", " << b;
      EXPECT_TRUE(is_same(wide - b, a - b) && is_same(wide * b, a * b) && is_same(wide / b, a / b))
          << a << ", " << b;
    }
  }
}

}  // namespace
}  // namespace tensorpeek
