#include <algorithm>
#include <numeric>
#include <random>

#include "formatter/array/ggml_dtypes.h"
#include "formatter/array/tiling.h"
#include "formatter/files/trace_file.h"
#include "tests/unit/property.h"

namespace tensorpeek {
namespace {

template <class T>
Figures figures(const std::vector<T>& values, std::string_view name, const Layout& layout) {
  return figures_of(reinterpret_cast<const std::byte*>(values.data()), dtype(name), layout);
}

Figures figures(const std::vector<double>& values) {
  return figures(values, "float64", Layout::row_major({std::ssize(values)}));
}

/// A line has every figure with all of its digits.
std::string text(const Figures& figures) {
  return trace_line({.name = "a", .outputs = {{"float64", {}, figures}}});
}

/// Each value is also a float32.
std::vector<double> normal_values(int64_t count, int64_t seed) {
  std::mt19937 random(seed);
  std::normal_distribution<float> normal;
  std::vector<double> values(count);
  std::ranges::generate(values, [&] { return normal(random); });
  return values;
}

double distance(const auto& one, const auto& other) {
  double squares = 0;
  for (size_t i = 0; i < one.size(); ++i) squares += std::pow(one[i] - other[i], 2);
  return std::sqrt(squares);
}

/// Returns the estimate of the distance, divided by the true one.
double estimate_ratio(const std::vector<double>& one, const std::vector<double>& other) {
  return distance(figures(one).sketch, figures(other).sketch) / distance(one, other);
}

PROPERTY(Figures, AreThoseOfTheFiniteValues) {
  std::vector<double> values = normal_values(pick(3, 3000), pick(0, 1000));
  values[pick(1, std::ssize(values) - 2)] = NAN;
  values.back() = -INFINITY;
  const Figures found = figures(values);
  std::erase_if(values, [](double value) { return !std::isfinite(value); });
  RC_ASSERT(found.nans == 1 && found.infinities == 1);
  RC_ASSERT(found.min == std::ranges::min(values) && found.max == std::ranges::max(values));
  const double sum = std::reduce(values.begin(), values.end());
  RC_ASSERT(std::abs(found.mean - (sum / static_cast<double>(values.size()))) < 1e-12);
  RC_ASSERT(std::abs(found.norm - distance(values, std::vector<double>(values.size()))) < 1e-10);
}

PROPERTY(Figures, DoNotDependOnStridesOrDtype) {
  Layout layout{.offset = 2000};
  for (int64_t rank = pick(0, 4); rank > 0; --rank) {
    layout.shape.push_back(pick(1, 9));
    layout.strides.push_back(pick(-60, 60));
  }
  static const std::vector<double> storage = normal_values(4000, 1);
  static const std::vector<float> singles(storage.begin(), storage.end());
  std::vector<double> dense(element_count(layout.shape));
  for (int64_t i = 0; i < std::ssize(dense); ++i) dense[i] = storage[offset_at(layout, i)];
  RC_ASSERT(text(figures(storage, "float64", layout)) == text(figures(dense)));
  RC_ASSERT(text(figures(singles, "float32", layout)) == text(figures(dense)));
}

TEST(Figures, AreThoseOfTheDecodedValuesInEveryDtype) {
  std::vector<const DType*> dtypes;
  for (const DType& type : all_dtypes()) dtypes.push_back(&type);
  for (const int number : {2, 8, 12}) dtypes.push_back(*ggml_dtype(number));
  constexpr int64_t count = 2560;
  std::mt19937 random(1);
  std::vector<std::byte> bytes((16 * count) + 1);
  std::ranges::generate(bytes, [&] { return static_cast<std::byte>(random()); });
  const std::byte* unaligned = bytes.data() + 1;
  for (const DType* type : dtypes) {
    std::vector<Element> elements(count);
    type->decode(unaligned, count / type->block_size, elements.data());
    std::vector<double> values;
    for (const Element& element : elements) {
      if (type->kind == DType::Kind::signed_integer) {
        values.push_back(static_cast<double>(element.integer));
      } else {
        values.push_back(type->is_floating() ? element.real : static_cast<double>(element.natural));
      }
      if (type->kind == DType::Kind::complex) values.push_back(element.imag);
    }
    EXPECT_EQ(text(figures_of(unaligned, *type, Layout::row_major({count}))), text(figures(values)))
        << type->name;
  }
}

TEST(Figures, SeeEachPermutationOfAPowerOfTwoShape) {
  constexpr size_t count = 1 << 12;
  const std::vector<double> values = normal_values(count, 2);
  const auto check = [&](const auto& source) {
    std::vector<double> permuted(count);
    for (size_t i = 0; i < count; ++i) permuted[i] = values[source(i) % count];
    EXPECT_NEAR(estimate_ratio(values, permuted), 1, 0.6);
  };
  check([](size_t i) { return ~i; });  // This is a reversal.
  for (size_t size = 1; size < count; size *= 2) {
    SCOPED_TRACE(size);
    check([=](size_t i) { return i + size; });                     // This is a shift,
    check([=](size_t i) { return i ^ size; });                     // this swaps heads,
    check([=](size_t i) { return i < 2 * size ? i ^ size : i; });  // this swaps two rows,
    if (size > 1)
      check([=](size_t i) {
        return (i % size * (count / size)) + (i / size);
      });  // and this transposes.
  }
}

TEST(Figures, EstimateADifferenceThatIsAllInOneColumn) {
  const std::vector<double> values = normal_values(int64_t{64} * 64, 3);
  int close = 0;
  for (int seed = 0; seed < 200; ++seed) {
    std::vector<double> changed = values;
    const std::vector<double> noise = normal_values(64, seed);
    for (int row = 0; row < 64; ++row) changed[(row * 64) + (seed % 64)] += 1e-6 * noise[row];
    close += std::abs(estimate_ratio(values, changed) - 1) < 0.35 ? 1 : 0;
  }
  EXPECT_GE(close, 180);
}

TEST(Figures, SeeWhereTheNonfiniteValuesAre) {
  EXPECT_NE(text(figures({0, -INFINITY})), text(figures({-INFINITY, 0})));
  EXPECT_NE(text(figures({0, -INFINITY})), text(figures({0, INFINITY})));
  EXPECT_EQ(text(figures({0, NAN})), text(figures({-0.0, -NAN})));
}

TEST(Figures, CoverTheRangeOfADouble) {
  EXPECT_DOUBLE_EQ(figures({3e300, 4e300}).norm, 5e300);
  EXPECT_DOUBLE_EQ(figures({3e-300, 4e-300}).norm, 5e-300);
  EXPECT_DOUBLE_EQ(figures({1.5e308, 1.5e308}).mean, 1.5e308);
  EXPECT_TRUE(std::isnan(figures({}).min));
  EXPECT_EQ(figures({}).norm, 0);
}

TEST(Figures, KeepTheHashOfFormatVersion1) {
  std::vector<double> values(40);
  std::iota(values.begin(), values.end(), 1);
  // This follows the words of docs/tracing.md.
  Sketch expected{};
  uint64_t state = 0;
  uint64_t hash = 0;
  for (size_t i = 0; i < values.size(); ++i) {
    const size_t lane = i % 16;
    if (lane == 0) {
      hash = state += 0x9e3779b97f4a7c15;
      hash = (hash ^ (hash >> 30)) * 0xbf58476d1ce4e5b9;
      hash = (hash ^ (hash >> 27)) * 0x94d049bb133111eb;
      hash ^= hash >> 31;
    }
    const double weight = 0.75 + std::ldexp((hash >> 16) % (1 << 24), -25);
    expected[(lane - (hash >> 60)) % 16] +=
        values[i] * ((hash >> lane & 1) != 0 ? -weight : weight);
  }
  EXPECT_EQ(figures(values).sketch, expected);
}

TEST(Figures, SeeEachPlaceOfASingleValue) {
  std::vector<Sketch> sketches;
  for (size_t place = 0; place < 256; ++place) {
    std::vector<double> values(256);
    values[place] = 1;
    for (const Sketch& other : sketches) EXPECT_GT(distance(figures(values).sketch, other), 1e-4);
    sketches.push_back(figures(values).sketch);
  }
}

TEST(Figures, HaveTheValuesUnderEachGap) {
  const Figures found = figures({-3e38, 3, -1e9, -2e9, 4, -INFINITY});
  ASSERT_EQ(found.remainders.size(), 2);
  EXPECT_EQ(found.remainders[0].left_out, 1);
  EXPECT_EQ(found.remainders[1].left_out, 3);
  EXPECT_EQ(found.remainders[1].norm, 5);
  EXPECT_EQ(found.remainders[1].sketch, figures({0, 3, 0, 0, 4, 0}).sketch);
  EXPECT_TRUE(figures({1e-30, 1, 10, 100}).remainders.empty());
}

TracedOperator read_back(const TracedOperator& traced) {
  auto file = TraceFile::open(InputFile::in_memory("a", trace_header() + trace_line(traced)));
  return file.value().next().value().value();
}

PROPERTY(TraceLine, ReadsBackWhateverBytesTheNamesHold) {
  TracedOperator traced{"a" + *rc::gen::arbitrary<std::string>(), "Node",
                        *rc::gen::arbitrary<std::string>(), 3, -1};
  traced.inputs = {{"int8", {0, 2}}};
  traced.outputs = {{"float64", {}, figures(normal_values(pick(0, 20), 1))},
                    {"sparse", {5}},
                    {"float64", {2}, figures({-1e9, 1}), 3, 4, true}};
  traced.is_view = pick(0, 1) == 1;
  const TracedOperator read = read_back(traced);
  traced.name = read.name;
  traced.file = read.file;
  RC_ASSERT(trace_line(read) == trace_line(traced));
}

TEST(TraceLine, KeepsValidUtf8AndReplacesTheRest) {
  EXPECT_EQ(read_back({"é€😀\"\\\n"}).name, "é€😀\"\\\n");
  EXPECT_EQ(read_back({"\xc0\x80 \xed\xa0\x80 \xe2\x82"}).name, "�� ��� ��");
}

}  // namespace
}  // namespace tensorpeek
