#include "formatter/array/subscript.h"

#include "formatter/base/text.h"

#include "plugin/expressions/syntax.h"
#include "tests/unit/fake_debugger.h"
#include "tests/unit/property.h"

namespace tensorpeek {
namespace {

std::string sliced(std::string_view text, const Shape& shape) {
  const auto view = parse_subscript(text, [](std::string_view index) -> Result<int64_t> {
                      if (const auto literal = parse_integer(index)) return *literal;
                      return 1;
                    }).and_then([&](const Subscript& subscript) {
    return apply_subscript(Layout::row_major(shape), subscript, "int8");
  });
  if (!view) return view.error().message;
  return fmt::format("{} {} +{}", bracketed(view->shape), bracketed(view->strides), view->offset);
}

TEST(Subscript, GivesAView) {
  EXPECT_EQ(sliced("i, ::-2", {2, 5}), "[3] [-2] +9");
  EXPECT_EQ(sliced("..., None, 1:,", {2, 5}), "[2, 1, 4] [5, 0, 1] +1");
  EXPECT_EQ(sliced("0", {0, 5}), "index 0 is out of range: axis 0 of int8[0, 5] is empty");
}

TEST(Subscript, ExtremeBoundsDoNotOverflow) {
  EXPECT_EQ(sliced("-9223372036854775807:9223372036854775807:9223372036854775807", {3, 5}),
            "[1, 5] [5, 1] +0");
  EXPECT_EQ(sliced("::-9223372036854775807", {3, 5}), "[1, 5] [5, 1] +10");
}

TEST(Subscript, IsOneOfTheStepsOfAPath) {
  const auto split = [](std::string_view expression) {
    const Path path = parse_path(expression);
    std::string text(path.head);
    for (const Step& step : path.steps)
      text += fmt::format(" {}{}", std::string_view(".>[*&").at(size_t(step.kind)), step.operand);
    return text;
  };
  EXPECT_EQ(split("batch[2] [0, ::2]"), "batch [2 [0, ::2");
  EXPECT_EQ(split("ns::net->layers[i].weight[ids[0]]"), "ns::net >layers [i .weight [ids[0]");
  EXPECT_EQ(split("((*pointer)[1])"), "pointer * [1");
  EXPECT_EQ(split("&*table[1]"), "table [1 * &");
  EXPECT_EQ(split("(p + 1)[1]"), "(p + 1) [1");
  EXPECT_EQ(split("v[0].get<1>(2).w"), "v[0].get<1>(2) .w");
  EXPECT_EQ(split(R"(params["a]"][1])"), R"(params ["a]" [1)");
  for (const std::string_view whole : {"(float*)table[1]", "(float*)(table)[1]", "p + offsets[1]",
                                       "*p + 1", "t[1", "[1]", "1.5"}) {
    EXPECT_EQ(split(whole), whole);
  }
}

TEST(Subscript, IsNoCallAndNeitherIsACast) {
  for (const std::string_view call : {"f()", "a.b (1) + 2", "get<0>(t)", "(*f)(1)", "table[0](1)"})
    EXPECT_TRUE(has_call(call)) << call;
  for (const std::string_view other : {"(x[0])", "(float*)(p)", "static_cast<T*>(p)", "sizeof(x)",
                                       "(Row (*)[3])p", "m[\"f(x)\"]", "a * (b + 1)", "a > (b)"}) {
    EXPECT_FALSE(has_call(other)) << other;
  }
}

}  // namespace
}  // namespace tensorpeek
