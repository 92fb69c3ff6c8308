#include "formatter/styles/number.h"

#include <array>
#include <bit>
#include <cmath>
#include <cstdio>

#include "tests/unit/property.h"

namespace tensorpeek {
namespace {

/// Picks any finite double, or one that is next to a tie or to a power of ten.
double awkward_number() {
  const double near = pick(0, 1) == 0 ? 1 : static_cast<double>(pick(0, 99999)) + 0.5;
  const double decimal = near * std::pow(10.0, pick(-50, 50));
  const int64_t bits = pick(0, 3) == 0 ? pick(0, (int64_t{0x7ff} << 52) - 1)
                                       : std::bit_cast<int64_t>(decimal) + pick(-3, 3);
  return std::bit_cast<double>(bits) * (pick(0, 1) == 0 ? 1 : -1);
}

PROPERTY(Number, RoundsAsPrintfDoes) {
  const double value =
      pick(0, 3) == 0 ? static_cast<double>(pick(-99999, 99999)) / 64 : awkward_number();
  for (int digits = 0; digits < 20; ++digits) {
    for (const auto form : {Notation::Form::fixed, Notation::Form::scientific}) {
      std::array<char, 400> expected{};
      std::snprintf(expected.data(), expected.size(),
                    form == Notation::Form::fixed ? "%.*f" : "%.*e", digits, value);
      std::string text;
      append_real(text, value, {form, digits});
      RC_ASSERT(text == std::string(expected.data()));
    }
  }
}

}  // namespace
}  // namespace tensorpeek
