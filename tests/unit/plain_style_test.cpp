#include <algorithm>
#include <array>
#include <cmath>
#include <complex>
#include <numeric>
#include <random>
#include <set>
#include <sstream>

#include "formatter/base/text.h"
#include "tests/unit/fake_debugger.h"
#include "tests/unit/property.h"

namespace tensorpeek {
namespace {

using Complex = std::complex<double>;
constexpr double inf = std::numeric_limits<double>::infinity();

std::string floats(const std::vector<float>& values, const Options& options = {}) {
  return body(tensor_of("float32", {std::ssize(values)}, values), options);
}

std::string complexes(const std::vector<Complex>& values) {
  return body(tensor_of("complex128", {std::ssize(values)}, values));
}

TEST(Plain, ChoosesOneNotation) {
  EXPECT_EQ(floats({1, -20, 0}), "[  1., -20.,   0.]");
  EXPECT_EQ(floats({1.5, 2000}), "[   1.5000, 2000.0000]");
  EXPECT_EQ(floats({1.5e-7F, 0}), "[1.5000e-07, 0.0000e+00]");
  EXPECT_EQ(floats({1e9F, 1}), "[1.0000e+09, 1.0000e+00]");
  EXPECT_EQ(floats({NAN, -INFINITY, 1}), "[ nan, -inf,   1.]");
  EXPECT_EQ(floats({0.004F, 1}, {.precision = 2}), "[4.00e-03, 1.00e+00]");
  EXPECT_EQ(floats({1e-7F, 0.5}, {.sci_mode = 2}), "[0.0000, 0.5000]");
  EXPECT_EQ(floats({0.1F, 0.125}, {.precision = full_precision}), "[0.100, 0.125]");
}

TEST(Plain, PrintsDustShort) {
  EXPECT_EQ(body(tensor_of<double>("float64", {2, 2}, {6.123e-17, -1, 1, 6.123e-17})),
            "[[6e-17,   -1.],\n [   1., 6e-17]]");
}

TEST(Plain, ComplexPartsShareTheNotation) {
  EXPECT_EQ(complexes({{1, 2}, {3, -4}}), "[1.+2.j, 3.-4.j]");
  EXPECT_EQ(complexes({{1, 2.5}}), "[1.0000+2.5000j]");
  EXPECT_EQ(complexes({{0, 0.00002}}), "[0.0000e+00+2.0000e-05j]");
  EXPECT_EQ(complexes({{NAN, -inf}, {0, 0}}), "[nan-infj,   0.+0.j]");
}

TEST(Plain, IntegersAreExact) {
  EXPECT_EQ(body(tensor_of<uint64_t>("uint64", {1}, {UINT64_MAX})), "[18446744073709551615]");
  EXPECT_EQ(body(tensor_of<int64_t>("int64", {1}, {INT64_MIN + 1})), "[-9223372036854775807]");
  EXPECT_EQ(body(tensor_of<uint8_t>("bool", {3}, {1, 0, 7})), "[ True, False,  True]");
}

TEST(Plain, ScalarsHaveTheShortestDigits) {
  EXPECT_EQ(shown(tensor_of<float>("float32", {}, {0.1F})), "float32[] cpu\n0.1");
  EXPECT_EQ(body(tensor_of<double>("float64", {}, {0.1 + 0.2})), "0.30000000000000004");
  EXPECT_EQ(body(tensor_of<float>("float32", {}, {3})), "3.");
  EXPECT_EQ(body(tensor_of<float>("float32", {}, {1e-7F})), "1e-07");
  EXPECT_EQ(body(tensor_of<uint16_t>("float16", {}, {0x2e66})), "0.099975586");
}

TEST(Plain, TakesAnyRankUpToTheLimit) {
  EXPECT_EQ(shown(tensor_of<float>("float32", {2, 0, 3}, {})), "float32[2, 0, 3] cpu\n[]");
  EXPECT_EQ(body(tensor_of<int>("int32", Shape(64, 1), {7})),
            std::string(64, '[') + "7" + std::string(64, ']'));
  EXPECT_EQ(shown(tensor_of<int>("int32", Shape(65, 1), {7})),
            "it has 65 axes, and the limit is 64");
}

TEST(Plain, WrappedSummaryStaysAligned) {
  std::vector<int> values(2000);
  std::iota(values.begin(), values.end(), 10000);
  EXPECT_EQ(body(tensor_of("int32", {2000}, values), {.linewidth = Options::terminal_linewidth}),
            "[10000, 10001, 10002,   ...,\n 11997, 11998, 11999]");
}

TEST(OneLine, HasNoPaddingAndIsCut) {
  Descriptor x = tensor_of<float>("float32", {2, 3}, {0.5, -1.25, 3, 4.1F, NAN, 1.5e-7F});
  EXPECT_EQ(shown(x, {}, Form::one_line), "float32[2, 3] [[0.5, -1.25, 3], [4.1, nan, 1.5e-07]]");
  x.marks.requires_grad = true;
  x.layout = {{1000, 1000}, {0, 0}, 1};
  EXPECT_EQ(shown(x, {.precision = 1}, Form::one_line),
            "float32[1000, 1000] [[-1.2, -1.2, -1.2, -1.2, -1.2, -1.2, -1.2, -1.2, ...], ...] "
            "requires_grad");
  EXPECT_EQ(shown(tensor_of<float>("float32", {3, 0}, {}), {}, Form::one_line), "float32[3, 0] []");
}

/// A random tensor and options, and the words that its text is made of.
struct Case {
  struct Word {
    std::string text;
    size_t end_column;
  };

  Descriptor tensor;
  Options options;
  std::vector<double> parts;  // two for a complex element
  std::vector<std::string> lines;

  explicit Case(bool summarise, std::optional<int64_t> sci_mode = {}) {
    Shape shape(pick(1, 4));
    for (int64_t& size : shape) size = pick(1, shape.size() < 3 ? 14 : 4);
    const bool is_complex = pick(0, 2) == 0;
    std::mt19937_64 random(pick(0, 1'000'000));
    const double scale = std::pow(10.0, pick(-9, 9));
    const int64_t recipe = pick(0, 3);
    for (int64_t i = 0; i < element_count(shape) * (is_complex ? 2 : 1); ++i) {
      const double normal = std::normal_distribution()(random);
      const std::array specials{0.0, -0.0, inf, -inf, std::nan(""), 6e-17};
      const std::array recipes{std::round(normal * 50), normal, normal * scale,
                               std::exp(normal * 6)};
      parts.push_back(random() % 12 == 0 ? specials[random() % specials.size()] : recipes[recipe]);
    }
    tensor = tensor_of(is_complex ? "complex128" : "float64", shape, parts);
    options = {pick(1, 130), pick(full_precision, 9), summarise ? pick(0, 40) : unlimited,
               pick(1, 4), sci_mode};
    std::istringstream text(body(tensor, options));
    for (std::string line; std::getline(text, line);) lines.push_back(line);
  }

  static std::vector<Word> words_of(const std::string& line) {
    std::vector<Word> words;
    for (size_t end = 0, start = 0;
         (start = line.find_first_not_of("[], ", end)) != std::string::npos;) {
      end = std::min(line.find_first_of("[], ", start), line.size());
      words.push_back({line.substr(start, end - start), end});
    }
    return words;
  }

  /// Each real number as printed, in order.
  std::vector<std::string> numbers() const {
    std::vector<std::string> found;
    for (const std::string& line : lines) {
      for (const Word& word : words_of(line)) {
        for (const char* at = word.text.c_str(); *at != 0 && *at != 'j' && word.text != "...";) {
          char* end = nullptr;
          std::strtod(at, &end);
          RC_ASSERT(end != at);
          found.emplace_back(std::exchange(at, end), static_cast<const char*>(end));
        }
      }
    }
    return found;
  }
};

PROPERTY(Plain, NoLineIsLongerThanLinewidth) {
  const Case c(pick(0, 1) == 1, pick(0, 2));
  for (const std::string& line : c.lines) {
    RC_ASSERT(std::ssize(line) <= *c.options.linewidth || Case::words_of(line).size() == 1U);
  }
}

PROPERTY(Plain, ElementsAreRightAlignedToOneWidth) {
  const Case c(false, pick(0, 2));
  size_t width = 0;
  for (const std::string& line : c.lines) {
    for (const auto& word : Case::words_of(line)) width = std::max(width, word.text.size());
  }
  for (const std::string& line : c.lines) {
    size_t column = c.tensor.layout.rank() + width;
    for (const auto& word : Case::words_of(line))
      RC_ASSERT(word.end_column == std::exchange(column, column + width + 2));
  }
}

PROPERTY(Plain, OneNotationServesAllButDust) {
  const Case c(pick(0, 1) == 1);
  std::set<std::pair<bool, size_t>> notations;
  for (const std::string& number : c.numbers()) {
    const size_t point = number.find('.');
    if (point != std::string::npos) {
      notations.insert({number.find('e') != std::string::npos,
                        std::min(number.find('e'), number.size()) - point});
    } else if (std::isfinite(std::stod(number)) && *c.options.precision > 0) {
      RC_ASSERT(std::abs(std::stod(number)) <= 0.5 * std::pow(10.0, -*c.options.precision));
    }
  }
  RC_ASSERT(notations.size() <= 1U);
}

PROPERTY(Plain, ValuesReadBackAndOnlyZeroPrintsAsZero) {
  const Case c(false);
  const auto numbers = c.numbers();
  RC_ASSERT(numbers.size() == c.parts.size());
  for (size_t i = 0; i < numbers.size(); ++i) {
    const double printed = std::stod(numbers[i]);
    const double value = c.parts[i];
    RC_ASSERT((printed == 0) == (value == 0));
    RC_ASSERT(std::isnan(printed) == std::isnan(value));
    const double slack =
        *c.options.precision == full_precision ? 0 : std::pow(10.0, -*c.options.precision);
    if (std::isfinite(value))
      RC_ASSERT(std::abs(printed - value) <= slack * std::max(1.0, std::abs(value)));
  }
}

PROPERTY(Plain, SummaryShowsAndReadsOnlyTheEdges) {
  // Each element is its own offset, and has a block of memory to itself only if it should be shown.
  const Shape shape{pick(1, 9), pick(1, 9), pick(1, 9)};
  const Options options{.threshold = pick(0, 300), .edgeitems = pick(1, 3)};
  const auto is_shown = [&](int64_t index, int64_t size) {
    return element_count(shape) <= *options.threshold || index < *options.edgeitems ||
           index >= size - *options.edgeitems;
  };
  constexpr int64_t apart = 10'000;
  FakeDebugger debugger;
  std::vector<std::string> expected;
  for (int64_t i = 0; i < element_count(shape); ++i) {
    if (!is_shown(i / shape[2] / shape[1], shape[0]) ||
        !is_shown(i / shape[2] % shape[1], shape[1]) || !is_shown(i % shape[2], shape[2])) {
      continue;
    }
    debugger.store<int64_t>(8 * apart * (i + 1), {i + 1});
    expected.push_back(std::to_string(i + 1));
  }
  const Descriptor tensor{.dtype = &dtype("int64"),
                          .layout = {shape, {shape[1] * shape[2] * apart, shape[2] * apart, apart}},
                          .source = in_program(8 * apart)};
  std::string text = full_form(debugger.program(), tensor, options, DeviceAccess::read).text();
  std::ranges::replace(text, '\n', ' ');
  std::vector<std::string> printed;
  for (const auto& word : Case::words_of(text.substr(text.find("cpu") + 3))) {
    if (word.text != "...") printed.push_back(word.text);
  }
  RC_ASSERT(printed == expected);
  RC_ASSERT(debugger.bytes_read == 8 * expected.size());
}

PROPERTY(OneLine, StaysNearItsWidthWithBalancedBrackets) {
  const Case c(false);
  const std::string line = shown(c.tensor, {}, Form::one_line);
  RC_ASSERT(line.size() <= 125U);
  RC_ASSERT(line.find('\n') == std::string::npos);
  RC_ASSERT(std::ranges::count(line, '[') == std::ranges::count(line, ']'));
}

}  // namespace
}  // namespace tensorpeek
