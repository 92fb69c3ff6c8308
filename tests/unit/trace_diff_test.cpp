// These runs are made up, so that each has just one thing that is hard to align.

#include <gmock/gmock.h>

#include <random>

#include "formatter/trace_diff/report.h"
#include "tests/unit/property.h"

namespace tensorpeek {
namespace {

using testing::HasSubstr;
using testing::StartsWith;
using Lines = std::vector<TracedOperator>;

TracedOperator giving(std::string name, const std::vector<double>& values,
                      std::string dtype = "float32") {
  const Shape shape{std::ssize(values)};
  const Figures figures = figures_of(reinterpret_cast<const std::byte*>(values.data()),
                                     tensorpeek::dtype("float64"), Layout::row_major(shape));
  return {
      .name = std::move(name), .inputs = {{dtype, shape}}, .outputs = {{dtype, shape, figures}}};
}

/// The same seed gives the same values, and `error` scales them.
TracedOperator op(std::string name, int seed, double error = 0, std::string dtype = "float32") {
  std::minstd_rand random((seed * 7919) + 1);
  std::normal_distribution<double> normal;
  std::vector<double> values(32);
  for (double& value : values) value = normal(random) * (1 + error);
  return giving(std::move(name), values, std::move(dtype));
}

/// Gives `count` operators of a model that repeats its layers, with seeds from `seed` on.
Lines layers(int seed, int count, int thread = 0) {
  const std::array names = {"layer_norm", "conv2d", "gelu", "conv2d", "add"};
  Lines lines;
  for (int i = 0; i < count; ++i) {
    lines.push_back(op(names[i % names.size()], seed + i));
    lines.back().thread = thread;
  }
  return lines;
}

/// Gives the operator's input and output their storages, and the parts of those.
TracedOperator flowing(TracedOperator line, int64_t from, int64_t to, uint32_t from_part = 0,
                       uint32_t to_part = 0) {
  line.inputs[0].storage = from;
  line.inputs[0].part = from_part;
  line.outputs[0].storage = to;
  line.outputs[0].part = to_part;
  return line;
}

Lines operator+(Lines one, const Lines& other) {
  one.insert(one.end(), other.begin(), other.end());
  return one;
}

std::string file_of(const Lines& lines) {
  std::string text = trace_header();
  for (const TracedOperator& line : lines) text += trace_line(line);
  return text;
}

std::string diff(const std::string& first, const std::string& second) {
  const auto go_on = [](auto... /*done*/) { return Result<void>(); };
  const auto one = read_run(InputFile::in_memory("a", first), std::nullopt, go_on);
  const auto other = read_run(InputFile::in_memory("b", second), std::nullopt, go_on);
  if (!one || !other) return (one ? other : one).error().message;
  return report_on(*one, *other, compare_runs(*one, *other, go_on).value()).value().text();
}

std::string diff(const Lines& first, const Lines& second) {
  return diff(file_of(first), file_of(second));
}

auto agrees() { return StartsWith("verdict: agree"); }

/// The arguments are indices of operators, and the report gives lines of the files.
auto parts_at(size_t first, size_t second) {
  return testing::AllOf(StartsWith("verdict: differ"),
                        HasSubstr(fmt::format("\nfirst: #{} ", first + 2)),
                        HasSubstr(fmt::format("\nsecond: #{} ", second + 2)));
}

/// Puts operators of this name at random places, and returns where the one at `index` then is.
size_t add_extras(Lines& lines, const std::string& name, size_t index, std::mt19937& random) {
  for (int i = 0; i < 50; ++i) {
    const size_t at = random() % lines.size();
    const int seed = 1000 + static_cast<int>(random() % 100000);
    lines.insert(lines.begin() + static_cast<ptrdiff_t>(at), op(name, seed));
    if (at <= index) ++index;
  }
  return index;
}

TEST(TraceDiff, FindsAFaultAmongExtraOperatorsOnBothSides) {
  constexpr int count = 150;
  for (int seed = 0; seed < 20; ++seed) {
    std::mt19937 random(seed);
    Lines sound = layers(0, count);
    Lines faulty = sound;
    const int fault = static_cast<int>(random() % count);
    for (int i = fault; i < count; ++i)
      faulty[i] = seed % 2 == 0 ? op(sound[i].name, i, 0.01) : op(sound[i].name, 500 + i);
    const size_t first = add_extras(sound, "abs", fault, random);
    const size_t second = add_extras(faulty, "to", fault, random);
    EXPECT_THAT(diff(sound, faulty), parts_at(first, second)) << seed;
  }
}

TEST(TraceDiff, BlamesAProjectionAlthoughTheNextOnesAgree) {
  const Lines python = {op("aten::linear", 1), op("aten::linear", 2), op("aten::softmax", 3)};
  const auto port = [](const TracedOperator& query, const TracedOperator& last) {
    return Lines{op("aten::matmul", 11), query, op("aten::matmul", 12), op("aten::add_", 2), last};
  };
  Lines with_bias = python;
  for (TracedOperator& line : with_bias) line.inputs.resize(3, line.inputs[0]);
  EXPECT_THAT(diff(with_bias, port(op("aten::add_", 1), python[2])), agrees());
  EXPECT_THAT(diff(with_bias, port(op("aten::add_", 21), op("aten::softmax", 23))), parts_at(0, 1));
}

TEST(TraceDiff, PassesOverADetour) {
  const Lines one = layers(0, 5) + Lines{op("mean", 10), op("sqrt", 11), op("div", 12)};
  const Lines other = layers(0, 5) + Lines{op("mean", 20), op("rsqrt", 21), op("mul", 12)};
  EXPECT_THAT(diff(one, other), agrees());
  EXPECT_THAT(diff(one + layers(30, 9), other + layers(40, 9)), parts_at(8, 8));
}

TEST(TraceDiff, PassesOverMasksOfDifferentValues) {
  const auto masked = [](double fill) {
    return Lines{giving("masked_fill", {1, fill, 2, 3}), giving("softmax", {1, 0, 0.3, 0.7})};
  };
  EXPECT_THAT(diff(masked(-INFINITY), masked(-1e9)), agrees());
  EXPECT_THAT(diff(masked(-3e38), masked(-65504)), agrees());
}

TEST(TraceDiff, PassesOverAResultThatOneRunBroadcastsFirst) {
  const auto backward = [](const std::vector<double>& gradient) {
    Lines lines = {giving("div", gradient), op("mul", 1)};
    for (TracedOperator& line : lines) {
      line.file = "model.py";
      line.line = 7;
    }
    return lines;
  };
  EXPECT_THAT(diff(backward({0.25}), backward({0.25, 0.25, 0.25, 0.25})), agrees());
  EXPECT_THAT(diff(backward({0.25}), backward({0.5, 0.5})), parts_at(0, 0));
}

TEST(TraceDiff, PassesOverALongStretchThatOneRunHas) {
  Lines extra;
  for (int i = 0; i < 700; ++i) extra.push_back(op(i % 2 == 0 ? "uniform_" : "add", 1000 + i));
  const Lines one = layers(0, 20) + layers(20, 100);
  EXPECT_THAT(diff(one, extra + layers(0, 20) + extra + layers(20, 100)), agrees());
  EXPECT_THAT(diff(extra + layers(0, 20) + layers(200, 100), one), parts_at(720, 20));
}

TEST(TraceDiff, MatchesOperatorsInAnotherOrder) {
  const std::string report = diff({op("mm", 1), op("mm", 2), op("mm", 3), op("relu", 4)},
                                  {op("mm", 3), op("mm", 2), op("mm", 1), op("relu", 4)});
  EXPECT_THAT(report, agrees());
  EXPECT_THAT(report, HasSubstr("matched: 4 and 4 (2 out of order)"));
}

TEST(TraceDiff, PairsThreadsByWhatTheyCompute) {
  const Lines one = layers(0, 40, 1) + layers(100, 40, 2);
  const auto interleaved = [](const Lines& a, const Lines& b) {
    Lines lines;
    for (size_t i = 0; i < a.size(); ++i) lines.insert(lines.end(), {a[i], b[i]});
    return lines;
  };
  EXPECT_THAT(diff(one, interleaved(layers(100, 40, 1), layers(0, 40, 9))), agrees());
  EXPECT_THAT(
      diff(layers(0, 40) + layers(100, 40), interleaved(layers(100, 40, 1), layers(0, 40, 9))),
      agrees());
  EXPECT_THAT(diff(one, interleaved(layers(100, 10, 1) + layers(500, 30, 1), layers(0, 40, 9))),
              parts_at(50, 20));
  EXPECT_THAT(diff(one, one + layers(300, 5, 3)), StartsWith("verdict: incomplete"));
}

TEST(TraceDiff, FollowsTheNarrowestDtypeThatAResultComesFrom) {
  const Lines exact = {op("mm", 1), op("softmax", 2)};
  const auto reading = [](int64_t storage) {
    return Lines{flowing(op("mm", 1, 0.02, "bfloat16"), 0, 1),
                 flowing(op("softmax", 2, 0.02), storage, 2)};
  };
  EXPECT_THAT(diff(exact, reading(1)), agrees());
  EXPECT_THAT(diff(exact, reading(0)), parts_at(1, 1));
  EXPECT_THAT(diff(exact, {op("mm", 1, 0.02), op("softmax", 2, 0, "bfloat16")}), parts_at(0, 0));
  EXPECT_THAT(diff({op("mm", 1, 0, "bfloat16"), giving("argmax", {50000, 7}, "int64")},
                   {op("mm", 1, 0, "bfloat16"), giving("argmax", {50000, 8}, "int64")}),
              parts_at(1, 1));
}

TEST(TraceDiff, SeesPastAMask) {
  const auto masked = [](double fill, double value) {
    return Lines{flowing(giving("add", {fill, value, fill, 2 * value}), 0, 1)};
  };
  for (const double fill : {-1e4, -1e9, 1e9, -3e38}) {
    EXPECT_THAT(diff(masked(fill, 0.5), masked(fill, 0.5)), agrees());
    EXPECT_THAT(diff(masked(fill, 0.5), masked(fill, 0.51)), parts_at(0, 0));
    EXPECT_THAT(diff(masked(fill, 1e-8), masked(fill, 2e-8)), StartsWith("verdict: incomplete"));
  }
}

TEST(TraceDiff, NeedsAnEqualForEachResultThatIsNotRead) {
  const Lines start = {flowing(op("mm", 1), 0, 1)};
  const Lines end = {flowing(op("mm", 5), 0, 5)};
  const auto is_loose = HasSubstr("has no equal in the other run)\nwithout an equal in second: 1 ");
  EXPECT_THAT(diff(start, start + Lines{flowing(op("clone", 1), 1, 2)}), agrees());
  EXPECT_THAT(diff(start, start + Lines{flowing(op("clone", 2), 1, 2)}), is_loose);
  EXPECT_THAT(diff(start + end, start + Lines{flowing(op("exp", 2), 1, 2)} + end), is_loose);

  TracedOperator view = flowing(op("t", 2), 1, 1, 0, 7);
  view.is_view = true;
  EXPECT_THAT(diff(start + Lines{view}, start + Lines{view}), agrees());
  EXPECT_THAT(diff(start, start + Lines{view}), is_loose);
  EXPECT_THAT(diff(start + end, start + Lines{view, flowing(end[0], 1, 5, 7)}), agrees());
}

TEST(TraceDiff, SaysWhatDiffers) {
  const Lines one = {giving("sum", {1, 2, 3, -4})};
  EXPECT_THAT(diff(one, {giving("sum", {-4, 3, 1, 2})}), HasSubstr("only in their order"));
  EXPECT_THAT(diff(one, {giving("sum", {1, 2, 3, NAN})}), HasSubstr("different nans"));
  EXPECT_THAT(diff(one, {giving("sum", {1, 2})}), HasSubstr("different sizes"));
}

TEST(TraceDiff, NamesTheNextDifferenceAfterOneThatDoesNotLast) {
  const std::string report = diff(Lines{op("pow", 100)} + layers(0, 40) + layers(40, 5),
                                  Lines{op("pow", 101)} + layers(0, 40) + layers(50, 5));
  EXPECT_THAT(report, parts_at(0, 0));
  EXPECT_THAT(report, HasSubstr("within the tolerance again: #3 "));
  EXPECT_THAT(report, testing::ContainsRegex("next difference: [0-9.]+ in #43 "));
}

TEST(TraceDiff, DoesNotSayThatRunsAgreeWithoutGrounds) {
  const Lines step = layers(0, 10);
  const Lines unread = {{.name = "mm", .outputs = {{"float32", {4}}}}};
  EXPECT_THAT(diff(Lines(), Lines()), StartsWith("verdict: incomplete (nothing was compared)"));
  EXPECT_THAT(diff(unread, unread), StartsWith("verdict: incomplete (nothing was compared)"));
  EXPECT_THAT(diff(unread, unread), HasSubstr("without figures: 1 and 1"));
  EXPECT_THAT(diff(step + unread, step + unread), StartsWith("verdict: incomplete"));
  EXPECT_THAT(diff(step + step + step, step + step), HasSubstr("the second run ends early"));
  EXPECT_THAT(diff(layers(0, 9), step), HasSubstr("left over in second: 1 operator, from #11 add"));
  EXPECT_THAT(diff(step, step + Lines{op("aten::to", 9)}), agrees());
}

TEST(TraceFile, IsWholeUpToItsLastLine) {
  const std::string whole = file_of(layers(0, 3));
  const std::string report = diff(whole, whole + R"({"op":"aten::a)");
  EXPECT_THAT(report, StartsWith("verdict: incomplete (a trace is cut short"));
  EXPECT_THAT(report, HasSubstr("matched: 3 and 3"));
  EXPECT_THAT(report, HasSubstr("cut line in second: 5"));
}

TEST(TraceFile, MayHaveCrlfAndUnknownKeys) {
  const std::string whole = file_of(layers(0, 300));
  std::string edited;
  for (const char c : whole)
    edited += c == '\n' ? "\r\n" : c == '}' ? R"(,"new":[{"min":1}]})" : std::string(1, c);
  EXPECT_THAT(diff(whole, edited), HasSubstr("the same figures)\nmatched: 300 and 300"));
}

TEST(TraceFile, SaysWhatIsWrong) {
  const auto error = [](const std::string& text) { return diff(text, text); };
  EXPECT_THAT(error(""), StartsWith("a is not a trace: "));
  EXPECT_THAT(error("{\"format\":\"tensorpeek trace\",\"version\":2}\n"),
              HasSubstr("expected version 1, found 2"));
  for (const std::string& line :
       {std::string("\x1b[2J"), std::string("[]"),
        std::string(R"({"op":"a","outputs":[{"shape":[-1]}]})"),
        std::string(R"({"op":"a","outputs":[{"shape":[],"sketch":[1]}]})"),
        std::string(R"({"op":"a","outputs":[{"shape":[],"remainders":[{"sketch":[1]}]}]})"),
        std::string(17 << 20, ' ')}) {
    EXPECT_THAT(error(file_of(layers(0, 1)) + line + "\n"),
                StartsWith("line 3 of a is damaged: expected "));
  }
}

TEST(TraceDiff, ShowsNamesAsText) {
  TracedOperator line = op("\x1b[2J", 1);
  line.file = "/a/\r.py";
  const std::string report = diff({line}, {op("\x1b[2J", 2)});
  EXPECT_THAT(report, parts_at(0, 0));
  EXPECT_EQ(report.find_first_of("\x1b\r"), std::string::npos);
}

}  // namespace
}  // namespace tensorpeek
