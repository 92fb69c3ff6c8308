// The input is the text of a subscript, of a list of extents, and of an expression.

#include "formatter/array/subscript.h"
#include "plugin/expressions/expression.h"
#include "tests/fuzz/target.h"
#include "tests/unit/fake_debugger.h"

namespace tensorpeek {
namespace {

void check_view(const Layout& whole, const Subscript& subscript) {
  const auto view = apply_subscript(whole, subscript, "int8");
  if (!view) return;
  const int64_t count = element_count(view->shape);
  require(count >= 0 && count <= element_count(whole.shape), "a view has no more elements");
  if (count == 0) return;
  const auto inner = reach(*view);
  const auto outer = reach(whole);
  require(inner && inner->lowest >= outer->lowest && inner->highest <= outer->highest,
          "a view stays inside its tensor");
}

void run(std::string_view text) {
  FakeDebugger debugger;
  const TypePtr integer = std::make_shared<Type>(Type::Kind::signed_integer, "long", 8);
  debugger.variables = {{"i", scalar_value(integer, 1)},
                        {"min", scalar_value(integer, INT64_MIN)},
                        {"max", scalar_value(integer, INT64_MAX)}};
  const Program program = debugger.program();

  const auto subscript =
      parse_subscript(text, [&](std::string_view part) { return evaluate_integer(program, part); });
  static const std::vector<Layout> layouts = {{},
                                              {{2, 3, 4}, {-12, 1, 3}, 12},
                                              {{5, 0}, {INT64_MAX, INT64_MIN}},
                                              {{INT64_MAX - 1, 1}, {0, INT64_MIN}},
                                              {{int64_t{1} << 50, 2}, {2, 1}}};
  for (const Layout& layout : layouts) {
    if (subscript) check_view(layout, *subscript);
  }
  std::ignore = evaluate_integers(program, text);
  require(postfix_length(text) <= text.size(), "a path ends inside its text");
}

std::vector<std::string> seeds() {
  return {"0, ::2, -1",
          "..., None, i:max:min,",
          "-9223372036854775807:0x7fffffffffffffff:None",
          "3x4",
          "(i, max)",
          "(*ns::net<int>::all->layers[i]).value().weight[\"a]\\\"\"]",
          "&*f(i)[1] + sizeof(i) * (float (*)[3])i[0]"};
}

}  // namespace

extern const Target subscripts{"subscripts", run, seeds};

}  // namespace tensorpeek
