#include "plugin/expressions/syntax.h"
#include "plugin/expressions/snapshots.h"
#include "tests/unit/fake_debugger.h"
#include "tests/unit/property.h"

namespace tensorpeek {
namespace {

/// Writes each node with children as `(symbol children...)`, and a native one in braces.
std::string outline(const Node& node) {
  if (node.kind == Node::Kind::native) return fmt::format("{{{}}}", node.text);
  if (node.kind == Node::Kind::file) return fmt::format("<{}>", node.symbol);
  if (node.children.empty()) return node.kind == Node::Kind::empty ? "_" : std::string(node.text);
  if (node.kind == Node::Kind::group) return outline(node.children[0]);
  std::string text = node.kind == Node::Kind::call    ? "(call"
                     : node.kind == Node::Kind::slice ? "(:"
                                                      : '(' + std::string(node.symbol);
  for (const Node& child : node.children) text += ' ' + outline(child);
  return text + ')';
}

bool is_example_file(std::string_view name) {
  return name == "a-b.npy" || name == "/tmp/ref.pt" || name == "my file.csv";
}

TEST(Syntax, GroupsAsCppAndNumPyDo) {
  for (const auto& [source, expected] : std::initializer_list<std::pair<const char*, const char*>>{
           {"batch[2] [0, ::2]", "([ ([ batch 2) 0 (: _ _ 2))"},
           {"ns::net->layers[i::j].w", "(w ([ (layers ns::net) (: i _ j)))"},
           {"&*table[1]", "(& (* ([ table 1)))"},
           {"v[0].get<1>(2).w", "(w (call (get<1> ([ v 0)) 2))"},
           {R"(params["a]"][1])", R"(([ ([ params "a]") 1))"},
           {"-x**2 + A.T @ @before", "(+ (- (** x 2)) (@ (T A) @before))"},
           {"a > 0 & b < 1e-3", "(& (> a 0) (< b 1e-3))"},
           {"sum(x, axis=-1)", "(call sum x (axis (- 1)))"},
           {"(float*)table[1] + 1", "(+ {(float*)table[1]} 1)"},
           {"a-b.npy-/tmp/ref.pt[0]", "(- <a-b.npy> ([ </tmp/ref.pt> 0))"},
           {R"("my file.csv"[0] * "p + 1")", "(* ([ <my file.csv> 0) (+ p 1))"},
           {"t[1", "{t[1}"}}) {
    EXPECT_EQ(outline(*parse(source, is_example_file)), expected);
  }
}

TEST(Syntax, RefusesWhatIsTooDeep) {
  for (const char* part : {"(", "-", "*", "a+", "a[", "f("}) {
    std::string source;
    for (int i = 0; i < 2000; ++i) source += part;
    EXPECT_FALSE(parse(source + "a")) << part;
  }
}

TEST(Syntax, SplitsTwoOperandsOnlyWhereThatIsCertain) {
  const auto split = [](std::string_view line) {
    const auto parts = split_in_two(line, nullptr);
    return parts ? fmt::format("{}|{}", parts->first, parts->second) : "";
  };
  EXPECT_EQ(split("*p *q"), "*p|*q");
  EXPECT_EQ(split("a - b, f(c, d)"), "a - b|f(c, d)");
  EXPECT_EQ(split("a - b c[0]"), "a - b|c[0]");
  EXPECT_EQ(split("x / 2 @before"), "x / 2|@before");
  for (const char* unclear : {"a - b", "a -b -c", "a b c", "a"})
    EXPECT_EQ(split(unclear), "") << unclear;
}

TEST(Syntax, TakesNoCastForACall) {
  for (const std::string_view call : {"f()", "a.b (1) + 2", "get<0>(t)", "(*f)(1)", "table[0](1)"})
    EXPECT_TRUE(has_call(call)) << call;
  for (const std::string_view other : {"(x[0])", "(float*)(p)", "static_cast<T*>(p)", "sizeof(x)",
                                       "(Row (*)[3])p", "m[\"f(x)\"]", "a * (b + 1)", "a > (b)"}) {
    EXPECT_FALSE(has_call(other)) << other;
  }
}

TEST(Syntax, TakesEmptyText) {
  EXPECT_EQ(parse("")->kind, Node::Kind::empty);
  EXPECT_EQ(parse(R"(f(""))")->kind, Node::Kind::call);
  EXPECT_EQ(FakeDebugger().command("print", "[]").value(), "float64[0] cpu\n[]");
}

TEST(Subscript, ExtremeBoundsDoNotOverflow) {
  FakeDebugger debugger;
  snapshots_of(debugger.program())["x"] = tensor_of<int8_t>("int8", {3, 1}, {1, 2, 3});
  EXPECT_EQ(
      debugger.command("print", "@x[-9223372036854775807:9223372036854775807:9223372036854775807]")
          .value(),
      "int8[1, 1] cpu\n[[1]]");
  EXPECT_EQ(debugger.command("print", "@x[::-9223372036854775807]").value(),
            "int8[1, 1] cpu\n[[3]]");
}

}  // namespace

}  // namespace tensorpeek
