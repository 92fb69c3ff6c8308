#include "formatter/array/kernels/search.h"

#include <cmath>
#include <limits>

#include "formatter/array/decimal.h"
#include "formatter/array/rounding.h"
#include "formatter/base/text.h"

namespace tensorpeek {
namespace {

using Test = Condition::Test;

// No element or operand is as large as 2 to this power, or as small as its inverse.
constexpr int exponent_limit = 1 << 20;

// These are in the order of Test.
constexpr auto spellings =
    std::to_array<std::string_view>({"nan", "inf", "nonfinite", ">=", "<=", "==", "!=", ">", "<"});

std::optional<WideFloat> parse_number(std::string_view text) {
  if (keyword(text) == "true") return 1;
  if (keyword(text) == "false") return 0;
  return parse_wide_float(text);
}

/// An operand outside the dtype's range is not rounded, so that it does not match an infinity.
WideFloat rounded_operand(const DType& dtype, const WideFloat& operand) {
  if (!dtype.is_floating()) return operand;
  const double rounded = rounded_to(dtype, static_cast<double>(operand));
  return std::isfinite(rounded) ? rounded : operand;
}

/// Returns a number between `bound` and the next element, to make a strict comparison inclusive.
WideFloat just_over(const WideFloat& bound) {
  if (bound == -infinity) return -WideFloat::power_of_two(exponent_limit);
  return bound +
         (bound == 0 ? WideFloat::power_of_two(-exponent_limit) : abs(bound) * WideFloat::epsilon);
}

/// Returns the lowest T at or above `bound`, or if `Sign` is -1, the highest at or below it.
template <class T, int Sign>
std::optional<T> inward(const WideFloat& bound) {
  using Limits = std::numeric_limits<T>;
  const auto is_inside = [&](const WideFloat& value) {
    return Sign > 0 ? value >= bound : value <= bound;
  };
  if constexpr (std::is_integral_v<T>) {
    if (!is_inside(Sign > 0 ? Limits::max() : Limits::min())) return std::nullopt;
    const auto near = static_cast<T>(std::clamp<WideFloat>(bound, Limits::min(), Limits::max()));
    return is_inside(near) ? near : near + Sign;
  } else if constexpr (std::is_floating_point_v<T>) {
    const auto near = static_cast<T>(bound);
    return is_inside(near) ? near : std::nextafter(near, Sign * Limits::infinity());
  } else {
    return bound;
  }
}

}  // namespace

bool Condition::is_ordering() const {
  return test == Test::at_least || test == Test::at_most || test >= Test::over;
}

Result<Condition> take_condition(std::string_view& line) {
  line = trim(line);
  const size_t last_word = line.rfind(' ') + 1;
  const size_t operand = line.find_last_of("<>=") + 1;
  const auto number = parse_number(trim(line.substr(operand)));
  for (auto sign = static_cast<size_t>(Test::at_least); number && sign < spellings.size(); ++sign) {
    if (!line.substr(0, operand).ends_with(spellings[sign])) continue;
    if (isnan(*number)) return fail("nothing compares with nan: write nan alone");
    const std::string text = fmt::format("{} {}", spellings[sign], trim(line.substr(operand)));
    line = trim(line.substr(0, operand - spellings[sign].size()));
    return Condition{static_cast<Test>(sign), *number, text};
  }
  const std::string word = keyword(line.substr(last_word));
  for (const Test test : {Test::nan, Test::inf, Test::nonfinite}) {
    if (word != spellings[static_cast<size_t>(test)]) continue;
    line = trim(line.substr(0, last_word));
    return Condition{test, 0, word};
  }
  return fail(
      "expected a condition at the end (nan, inf, nonfinite, or one of > >= < <= == != and a "
      "number), found {}",
      line.empty() ? "nothing" : fmt::format("'{}'", line.substr(last_word)));
}

Search::Search(const Condition& condition, const DType& dtype, size_t kept)
    : test_(condition.test), lowest_(-infinity), highest_(infinity), kept_(kept) {
  const WideFloat operand = rounded_operand(dtype, condition.operand);
  if (test_ == Test::nonfinite) {
    highest_ = WideFloat::power_of_two(exponent_limit);
    lowest_ = -highest_;
  }
  if (test_ == Test::at_least) lowest_ = operand;
  if (test_ == Test::at_most) highest_ = operand;
  if (test_ == Test::equal || test_ == Test::unequal) lowest_ = highest_ = operand;
  if (test_ == Test::over) lowest_ = just_over(operand);
  if (test_ == Test::under) highest_ = -just_over(-operand);
  // Nothing is beyond infinity.
  if (test_ == Test::over && operand == infinity) highest_ = 0;
  if (test_ == Test::under && operand == -infinity) lowest_ = 0;
}

void Search::keep(const Match& match) {
  first.insert(std::ranges::upper_bound(first, match.flat_index, {}, &Match::flat_index), match);
  if (first.size() > kept_) first.pop_back();
  if (first.size() == kept_) bound_ = first.back().flat_index;
}

void Search::add_matches(const Numbers& numbers, const FlatIndices& flat_indices,
                         const auto& is_match) {
  const int matches = count_passing(0, size_of(numbers), is_match);
  if (matches == 0) return;
  count += matches;
  flat_indices.each_before(bound_, size_of(numbers), is_match, [&](int i, int64_t flat_index) {
    keep({flat_index, scalar_at(numbers, i)});
  });
}

template <class T>
void Search::add_real(std::span<const T> values, const Numbers& numbers,
                      const FlatIndices& flat_indices) {
  if (test_ == Test::inf) {
    if constexpr (!std::is_integral_v<T>)
      add_matches(numbers, flat_indices, [values](int i) { return isinf(values[i]); });
    return;
  }
  const auto low = inward<T, 1>(lowest_);
  const auto high = inward<T, -1>(highest_);
  const bool outside = wants_outside();
  add_matches(numbers, flat_indices,
              [values, outside, from = low && high ? *low : 1, to = low && high ? *high : 0](
                  int i) { return ((values[i] >= from) & (values[i] <= to)) != outside; });
}

void Search::add(const Numbers& numbers, const FlatIndices& flat_indices) {
  std::visit(
      [&]<class T>(std::span<const T> values) {
        if constexpr (std::is_same_v<T, Element>) {
          const auto add_keys = [&](auto keys) { add_real(keys, numbers, flat_indices); };
          if (test_ != Test::equal && test_ != Test::unequal)
            return with_magnitudes(values, add_keys);
          std::vector<double> reals;
          reals.reserve(values.size());
          for (const Element& z : values) reals.push_back(z.imag == 0 ? z.real : NAN);
          add_keys(std::span<const double>(reals));
        } else {
          add_real(values, numbers, flat_indices);
        }
      },
      numbers);
}

bool Search::wants_outside() const {
  return test_ == Test::nan || test_ == Test::nonfinite || test_ == Test::unequal;
}

void Search::add_zeros(int64_t zeros) {
  if (test_ != Test::inf && (lowest_ <= 0 && highest_ >= 0) != wants_outside()) count += zeros;
}

void Search::repeat(const Layout& distances) {
  const int64_t copies = element_count(distances.shape);
  count *= copies;
  for (const Match& match : std::vector(first)) {
    for (int64_t copy = 1; copy < std::min<int64_t>(copies, kept_); ++copy)
      keep({match.flat_index + offset_at(distances, copy), match.value});
  }
}

}  // namespace tensorpeek
