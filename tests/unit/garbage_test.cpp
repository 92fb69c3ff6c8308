// Garbage must give text or an error: no crash, exception, endless loop or huge allocation. These
// find most under the sanitizers; RC_PARAMS="seed=N max_success=M" runs them for longer.

#include <array>
#include <random>

#include "plugin/commands/command.h"
#include "plugin/core/tree.h"
#include "plugin/libraries/library.h"
#include "tests/unit/fake_debugger.h"
#include "tests/unit/property.h"

namespace tensorpeek {
namespace {

constexpr Address arena = 0x10000;

class Garbage : public FakeDebugger {
 public:
  Garbage() {
    std::vector<int64_t> words(2048);
    for (int64_t& word : words) word = next();
    store(arena, words);
  }

  /// Mostly what a member could hold, so that readers get past their first check.
  int64_t next() {
    constexpr std::array extremes{INT64_MIN,        INT64_MAX,        int64_t{-1},
                                  int64_t{1} << 32, int64_t{1} << 61, int64_t{0x12002}};
    switch (random_() % 8) {
      case 0:
        return extremes[random_() % extremes.size()];
      case 1:
        return static_cast<int64_t>(random_());
      case 2:
      case 3:
        return static_cast<int64_t>(arena + (8 * (random_() % 2048)));
      default:
        return static_cast<int64_t>(random_() % 5);
    }
  }

  template <class Range>
  const auto& one_of(const Range& range) {
    return range[random_() % range.size()];
  }

  // A command that could only end by Ctrl-C gets one.
  bool is_interrupted() override { return true; }

 private:
  std::mt19937_64 random_{static_cast<uint64_t>(pick(0, 1'000'000'000))};
};

TypePtr named(Type::Kind kind, const std::string& name, int64_t size) {
  return std::make_shared<Type>(kind, name, size);
}

void walk_down(Garbage& garbage, NodeId node) {
  const Program program = garbage.program();
  RC_ASSERT(!node_text(program, {}, node).empty());
  const size_t count = child_count(program, node);
  RC_ASSERT(count <= 300U);
  const auto child =
      child_at(program, node, count == 0 ? 0 : static_cast<uint64_t>(garbage.next()) % count);
  if (const auto* row = child ? std::get_if<NodeId>(&child->content) : nullptr)
    walk_down(garbage, *row);
}

PROPERTY(Garbage, InEachTypeThatNeedsNoDebugInformation) {
  Garbage garbage;
  for (const Library* library : all_libraries()) {
    for (const TensorType& type : library->types) {
      const Object object(garbage.program(),
                          {named(Type::Kind::record, type.family, 0), arena + (8 * pick(0, 2000))});
      RC_ASSERT(!display(object, {}, Form::full).empty());
      walk_down(garbage, open_tree(object));
    }
  }
}

PROPERTY(Garbage, AsShapesAndStridesInEachCommand) {
  Garbage garbage;
  garbage.variables["p"] =
      scalar_value(named(Type::Kind::unsigned_integer, "unsigned long", 8), garbage.next());
  garbage.variables["q"] =
      scalar_value(named(Type::Kind::unsigned_integer, "unsigned long", 8), arena + 8000);
  std::string shape = "(";
  std::string strides = "(";
  for (int64_t axis = pick(0, 3); axis > 0; --axis) {
    shape += fmt::format("{},", garbage.next());
    strides += fmt::format("{},", garbage.next() ^ 1);
  }
  const std::string flags =
      fmt::format("--shape {}) --strides {}) --dtype {} --style {}", shape, strides,
                  garbage.one_of(all_dtypes()).name, garbage.one_of(all_styles()).name);
  for (const auto& [command, words] : {std::pair("print", "p"),
                                       {"print", "q[::-1]"},
                                       {"info", "p"},
                                       {"stats", "q"},
                                       {"find", "q >0"},
                                       {"diff", "p q"},
                                       {"plot", "q"}}) {
    const auto text =
        run_command(garbage.session, garbage, command, fmt::format("{} {}", words, flags));
    RC_ASSERT(!(text ? *text : text.error().message).empty());
  }
}

PROPERTY(Garbage, AsACommandLine) {
  constexpr auto pieces = std::to_array<std::string_view>({"p",
                                                           "p",
                                                           "[",
                                                           "]",
                                                           "(",
                                                           ")",
                                                           ":",
                                                           "::",
                                                           ",",
                                                           "...",
                                                           "None",
                                                           " ",
                                                           " ",
                                                           "\"",
                                                           "'",
                                                           "\\",
                                                           "=",
                                                           "-",
                                                           "--",
                                                           "1",
                                                           "0",
                                                           "-9223372036854775807",
                                                           "0x",
                                                           "x",
                                                           "@",
                                                           "*",
                                                           ">",
                                                           "nan",
                                                           " --shape ",
                                                           " --strides ",
                                                           " --dtype f32 ",
                                                           " --as ",
                                                           "DLTensor",
                                                           "linewidth",
                                                           " --edgeitems ",
                                                           " --precision ",
                                                           "\xff"});
  Garbage garbage;
  garbage.variables["p"] =
      scalar_value(named(Type::Kind::unsigned_integer, "unsigned long", 8), arena);
  for (int attempt = 0; attempt < 10; ++attempt) {
    std::string line;
    for (int64_t count = pick(0, 12); count > 0; --count) line += garbage.one_of(pieces);
    for (const char* command : {"print", "find", "diff", "set", "snapshot"}) {
      const auto text = run_command(garbage.session, garbage, command,
                                    line + (attempt % 2 == 0 ? "" : " --shape 2,3 --dtype int"));
      RC_ASSERT(text || !text.error().message.empty());
      complete_command(command, line);
    }
  }
}

}  // namespace
}  // namespace tensorpeek
