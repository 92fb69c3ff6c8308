// The input is an expression on a few small snapshots and integers.

#include "plugin/expressions/functions.h"
#include "plugin/expressions/snapshots.h"
#include "plugin/expressions/syntax.h"
#include "tests/fuzz/target.h"
#include "tests/unit/fake_debugger.h"

namespace tensorpeek {
namespace {

void check_inside(const Node& node) {
  const char* end = node.text.data();
  for (const Node& child : node.children) {
    require(child.text.data() >= end, "the children of a node are in order");
    end = child.text.data() + child.text.size();
    check_inside(child);
  }
  require(end <= node.text.data() + node.text.size(), "a node's text has that of its children");
}

void run(std::string_view text) {
  if (const auto tree = parse(text)) check_inside(*tree);
  std::ignore = split_in_two(text, nullptr);
  std::ignore = root_name(text);

  struct : FakeDebugger {
    bool is_interrupted() override { return true; }
  } debugger;
  const TypePtr integer = std::make_shared<Type>(Type::Kind::signed_integer, "long", 8);
  debugger.variables = {{"i", scalar_value(integer, 1)},
                        {"min", scalar_value(integer, INT64_MIN)},
                        {"max", scalar_value(integer, INT64_MAX)}};
  const Program program = debugger.program();
  Snapshots& snapshots = snapshots_of(program);
  snapshots["a"] = tensor_of<float>("float32", {2, 2}, {1, NAN, -3, 0.5});
  snapshots["m"] = tensor_of<double>("float64", {2, 2}, {2, 1, 1, 1e300});
  snapshots["n"] = tensor_of<int64_t>("int64", {2, 1, 2}, {INT64_MIN, -1, 0, INT64_MAX});
  snapshots["z"] = tensor_of<float>("complex64", {2}, {1, 2, 3, -4});
  snapshots["e"] = tensor_of<uint8_t>("uint8", {0, 2}, {});
  for (auto& [name, tensor] : snapshots) tensor = *validate(program, tensor);

  // The flags have a fuzzer of their own.
  if (text.find("--") != std::string_view::npos) return;
  std::ignore = evaluate_integers(program, text);
  for (const char* command : {"print", "stats"}) outcome(debugger.command(command, text));
}

std::vector<std::string> seeds() {
  std::vector<std::string> inputs = {"@n[0, ::2, -1]",
                                     "@a[..., None, i:max:min,]",
                                     "3x4",
                                     "(i, max)",
                                     "@a[@a > 0] * [1, 2.5]",
                                     "@n[:, 0, [1, -1]] ** 2",
                                     "(@m @ @m.T - 2j * @z) / ~(@a != 1 && !@a)",
                                     "(*ns::net<int>::all->layers[i]).value().weight[\"a]\\\"\"]",
                                     "&*f(i)[1] + sizeof(i) * (float (*)[3])i[0]",
                                     "topk(@n, 1).indices",
                                     "@a.view(int16).astype(\"f16\")"};
  for (const std::string_view name : function_names()) {
    for (const char* operand : {"@m", "@n, 1", "@e, axis=0", "@z, @z"})
      inputs.push_back(fmt::format("{}({})", name, operand));
  }
  return inputs;
}

}  // namespace

extern const Target expressions{"expressions", run, seeds};

}  // namespace tensorpeek
