// Every kind of source marks what it cannot read, and gives a walk the elements that it gives a
// read.

#include <numeric>

#include "plugin/tensor/math/elementwise.h"
#include "plugin/tensor/sources/affine.h"
#include "plugin/tensor/sources/rows.h"
#include "plugin/tensor/sparse/sparse.h"
#include "plugin/tensor/walk.h"
#include "tests/unit/fake_debugger.h"
#include "tests/unit/property.h"

namespace tensorpeek {
namespace {

constexpr Address mapped = 0x10000;

/// Four int32s, of which the last two are past the end of a page.
Descriptor half_readable(FakeDebugger& debugger) {
  debugger.store(mapped, std::vector<int32_t>(1024, 7));
  return *validate(debugger.program(), {.dtype = &dtype("int32"),
                                        .layout = Layout::row_major({4}),
                                        .source = in_program(mapped + 4088)});
}

void expect_marks(FakeDebugger& debugger, const Descriptor& unchecked, const std::string& values) {
  const Descriptor tensor = *validate(debugger.program(), unchecked);
  EXPECT_EQ(values_line(debugger.program(), tensor, {}, DeviceAccess::read), values);
  const auto report = walk(debugger.program(), {&tensor},
                           {DeviceAccess::read, Walk::Order::storage, Walk::Holes::skip},
                           [](const Chunk& /*chunk*/) { return Result<void>(); });
  ASSERT_TRUE(report);
  EXPECT_EQ(report->unreadable, 2);
}

TEST(Sources, MarkTheElementsThatCannotBeRead) {
  FakeDebugger debugger;
  const Descriptor part = half_readable(debugger);
  expect_marks(
      debugger,
      {.dtype = &dtype("float32"), .layout = part.layout, .source = dequantized(part, 0.5, 2)},
      "[2.5, 2.5, ?, ?]");
  expect_marks(debugger,
               {.dtype = part.dtype,
                .layout = Layout::row_major({2, 2}),
                .source = separate_rows({mapped + 4096, mapped}, 2, 4)},
               "[[?, ?], [7, 7]]");
  expect_marks(debugger, *elementwise(Operation::negative, {part}), "[-7, -7, ?, ?]");

  Descriptor sparse{.layout = Layout::row_major({5})};
  set_sparse_elements(
      debugger.program(), sparse,
      CoordinateSparse{tensor_of<int64_t>("int64", {1, 4}, {0, 2, 3, 4}), part, true});
  expect_marks(debugger, sparse, "[7, 0, 7, ?, ?]");
}

TEST(Sources, ThatComputeAreWalkedOnTwoThreads) {
  FakeDebugger debugger;
  std::vector<int32_t> integers(size_t{1} << 18);
  std::iota(integers.begin(), integers.end(), 0);
  const Descriptor stored =
      *validate(debugger.program(), tensor_of("int32", {std::ssize(integers)}, integers));
  const Descriptor tensor{
      .dtype = &dtype("float32"), .layout = stored.layout, .source = dequantized(stored, 2, 1)};
  EXPECT_TRUE(tensor.source->is_direct({debugger.program(), DeviceAccess::read}, tensor));
  int64_t next = 0;
  EXPECT_TRUE(walk(debugger.program(), {&tensor}, {DeviceAccess::read, Walk::Order::logical},
                   [&](const Chunk& chunk) {
                     EXPECT_EQ(real_at(chunk.numbers(), 0),
                               2 * (std::exchange(next, next + chunk.count) - 1));
                     return Result<void>();
                   }));
  EXPECT_EQ(next, std::ssize(integers));
}

TEST(Session, KeepsItsDefinedTypesToItself) {
  FakeDebugger one;
  FakeDebugger other;
  one.session.registry().define({"Own", [](const Object& /*object*/) { return fail("unused"); }});
  EXPECT_TRUE(one.session.registry().is_tensor(type_named("Own")));
  EXPECT_FALSE(other.session.registry().is_tensor(type_named("Own")));
}

}  // namespace

}  // namespace tensorpeek
