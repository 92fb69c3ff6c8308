// Input that once gave undefined behaviour or a wrong value. tests/fuzz looks for more.

#include <gtest/gtest.h>

#include <fstream>

#include "plugin/commands/command.h"
#include "plugin/libraries/defined/definition.h"
#include "plugin/libraries/library.h"
#include "plugin/tensor/sources/lazy.h"
#include "plugin/views/tree.h"
#include "tests/unit/fake_debugger.h"

namespace tensorpeek {
namespace {

using Kind = Type::Kind;

const TypePtr long_type = std::make_shared<Type>(Kind::signed_integer, "long", 8);

TypePtr made_of(Kind kind, const std::string& name, int64_t size, TypePtr element) {
  const auto type = std::make_shared<FakeType>(kind, name, size);
  type->pointee = std::move(element);
  return type;
}

TypePtr pointer_to(const TypePtr& type) {
  return made_of(Kind::pointer, type->name() + " *", 8, type);
}

TypePtr class_of(const std::string& name, std::vector<Field> members) {
  const auto type = std::make_shared<FakeType>(Kind::record, name, 64);
  type->members = std::move(members);
  return type;
}

std::string printed(FakeDebugger& debugger, std::string_view line) {
  const auto text = debugger.command("print", line);
  return text ? *text : text.error().message;
}

Result<std::vector<Definition>> definitions_in(const std::string& text) {
  const std::string name = fmt::format("{}types-{}.toml", testing::TempDir(), getpid());
  std::ofstream(name) << text;
  auto definitions = read_definitions(name);
  std::remove(name.c_str());
  if (definitions) return definitions;
  return fail("FILE{}", definitions.error().message.substr(name.size()));
}

const std::string block = "[[type]]\nname = 'Block'\ndata = 'values'\nshape = [1]\n";

Result<Descriptor> own_gradient(const Program& /*program*/) {
  Descriptor tensor{.dtype = &dtype("float32"), .grad = own_gradient};
  fill_with_zeros(tensor);
  return tensor;
}

TEST(Panes, EndAtATensorThatIsItsOwnGradient) {
  FakeDebugger debugger;
  debugger.session.registry().define(
      {"Cyclic", [](const Object& object) { return own_gradient(object.program()); }});
  const Program program = debugger.program();
  NodeId node = open_tree({program, {class_of("Cyclic", {})}});
  int depth = 0;
  for (; depth < 100 && child_count(program, node) > 0; ++depth)
    node = child_at(program, node, 0)->node;
  EXPECT_EQ(depth, 3);
}

TEST(Definitions, TakeCharactersOutsideAsciiInCommentsAlone) {
  EXPECT_TRUE(definitions_in("\ufeff# größe\n" + block));
  for (const char* line : {"\ufedf = 1", "é = 1", "rank = 2 × 3"}) {
    const auto definitions = definitions_in(block + line);
    ASSERT_FALSE(definitions);
    EXPECT_TRUE(definitions.error().message.starts_with("FILE:5: expected TOML in UTF-8: "));
  }
}

TEST(Definitions, AreNotReadFromAHugeFile) {
  const size_t size = 70'000'000;
  EXPECT_EQ(definitions_in(std::string(size, '#')).error().message,
            "FILE has 70000000 bytes: expected TOML of at most 67108864");
}

TEST(Definitions, DoNotReachBeforeTheStorageByPartOfAnElement) {
  FakeDebugger debugger;
  debugger.store<int64_t>(0x1000, {1, 2, 3, 4});
  const TypePtr type = class_of("Block", {{"values", 8, made_of(Kind::array, "", 24, long_type)}});
  const auto definitions = definitions_in(block + "offset = -1\noffset_unit = 'bytes'");
  const auto tensor = read_defined(definitions->front(), {debugger.program(), {type, 0x1000}});
  EXPECT_EQ(validate(debugger.program(), *tensor)->no_values_reason,
            "its elements take bytes -8 to 0 of a storage that has 17");
}

TEST(Garbage, InTheStridesOfALazyZero) {
  Descriptor tensor{.dtype = &dtype("int8"), .layout = {{2, 2}, {INT64_MAX, 1}}};
  fill_with_zeros(tensor);
  EXPECT_EQ(body(tensor), "[[0, 0],\n [0, 0]]");
}

TEST(Garbage, InTheRowsOfAnEmptyTensor) {
  Options options;
  ASSERT_TRUE(find_option("style").value()->set(options, "paddle"));
  EXPECT_TRUE(body(tensor_of<float>("float32", {20'000'000, 0}, {}), options).ends_with("[...])"));
}

TEST(Garbage, InTheLengthOfAList) {
  FakeDebugger debugger;
  debugger.store<int64_t>(0x1000, {0x2000, int64_t{1} << 62});
  const TypePtr members = pointer_to(type_named("at::Tensor"));
  debugger.variables["list"] = {
      class_of("c10::ArrayRef<at::Tensor>", {{"Data", 0, members}, {"Length", 8, long_type}}),
      0x1000};
  EXPECT_EQ(printed(debugger, "list[-1].impl_"),
            "list[-1].impl_: corrupt container: its size is 4611686018427387904");
}

TEST(Hint, PutsASubscriptOnTheOperandItself) {
  FakeDebugger debugger;
  const TypePtr pair = made_of(Kind::array, "at::Tensor[2]", 16, type_named("at::Tensor"));
  debugger.variables["pair"] = {pair, 0x1000};
  debugger.variables["p"] = scalar_value(pointer_to(pair), 0x1000);
  const std::string hint = ": expected a tensor, found a container of them: pick one, as in ";
  EXPECT_EQ(printed(debugger, "pair[0, 1]"), "pair[0, 1]" + hint + "pair[0]");
  EXPECT_EQ(printed(debugger, "*p"), "*p" + hint + "(*p)[0]");
}

}  // namespace
}  // namespace tensorpeek
