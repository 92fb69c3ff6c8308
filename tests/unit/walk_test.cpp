#include "plugin/tensor/walk.h"

#include <numeric>

#include "tests/unit/fake_debugger.h"
#include "tests/unit/property.h"

namespace tensorpeek {
namespace {

constexpr Address base = 0x100000;

/// Stores two elements in a block, each of which decodes to its own offset as int32 does.
const DType pairs{"pairs", DType::Kind::signed_integer, 8,
                  [](const std::byte* bytes, size_t blocks, Element* out) {
                    dtype("int32").decode(bytes, 2 * blocks, out);
                  },
                  2};

/// Any strides, over a storage in which each element is its own offset.
Descriptor random_view(const Shape& shape, FakeDebugger& debugger, Address address) {
  Layout layout{shape};
  for (size_t axis = 0; axis < shape.size(); ++axis)
    layout.strides.push_back(pick(-1, 2) * (pick(0, 1) == 0 ? 1 : pick(1, 1500)));
  layout.offset = -reach(layout)->lowest;
  std::vector<int32_t> offsets(reach(layout)->highest + 2);
  std::iota(offsets.begin(), offsets.end(), 0);
  debugger.store(address, offsets);
  Descriptor tensor{.dtype = pick(0, 3) == 0 ? &pairs : &dtype("int32"),
                    .layout = layout,
                    .source = in_program(address)};
  if (pick(0, 1) == 0)
    tensor.source = in_debugger(std::make_shared<Bytes>(debugger.memory[address]));
  return *validate(debugger.program(), tensor);
}

PROPERTY(Walk, VisitsEachElementOnceAtItsPlace) {
  Shape shape(pick(0, 4));
  for (int64_t& size : shape) size = pick(1, shape.size() == 2 && pick(0, 1) == 0 ? 400 : 9);
  FakeDebugger debugger;
  const std::array views = {random_view(shape, debugger, base),
                            random_view(shape, debugger, base << 12)};
  const auto order = static_cast<Walk::Order>(pick(0, 2));

  std::vector<int64_t> visited;
  int64_t wrong = 0;
  const auto report = walk(
      debugger.program(), {views.data(), &views[1]}, {DeviceAccess::read, order},
      [&](const Chunk& chunk) -> Result<void> {
        const std::array numbers = {chunk.numbers(0), chunk.numbers(1)};
        for (int i = 0; i < chunk.count; ++i) {
          visited.push_back(order == Walk::Order::storage ? chunk.indices[i]
                                                          : chunk.indices[0] + i);
          for (size_t k = 0; k < views.size(); ++k)
            wrong += real_at(numbers[k], i) == offset_at(views[k].layout, visited.back()) ? 0 : 1;
        }
        return {};
      });
  RC_ASSERT(report.has_value() && wrong == 0);

  std::vector<int64_t> places;
  for (int64_t copy = 0; copy < report->copies(); ++copy) {
    for (const int64_t place : visited) places.push_back(place + offset_at(report->repeats, copy));
  }
  if (order != Walk::Order::logical) std::ranges::sort(places);
  std::vector<int64_t> all(element_count(shape));
  std::iota(all.begin(), all.end(), 0);
  RC_ASSERT(places == all);
}

TEST(Walk, GivesOneResultOnTwoThreads) {
  FakeDebugger debugger;
  std::vector<int32_t> values(size_t{1} << 22);
  std::iota(values.begin(), values.end(), 0);
  const Descriptor tensor = tensor_of("int32", {std::ssize(values)}, values);
  int64_t next = 0;
  EXPECT_TRUE(walk(debugger.program(), {&tensor}, {DeviceAccess::read, Walk::Order::logical},
                   [&](const Chunk& chunk) {
                     EXPECT_EQ(real_at(chunk.numbers(), 0),
                               std::exchange(next, next + chunk.count));
                     return Result<void>();
                   }));
  EXPECT_EQ(next, std::ssize(values));
}

TEST(Walk, ReadsATransposedTensorOnceInLargePieces) {
  FakeDebugger debugger;
  debugger.store(base, std::vector<float>(size_t{1} << 21, 1));
  const Descriptor tensor{.dtype = &dtype("float32"),
                          .layout = Layout::column_major({1024, 2048}),
                          .source = in_program(base)};
  EXPECT_TRUE(walk(debugger.program(), {&tensor}, {DeviceAccess::read, Walk::Order::storage},
                   [](const Chunk& /*chunk*/) { return Result<void>(); }));
  EXPECT_EQ(debugger.bytes_read, size_t{8} << 20);
  EXPECT_LE(debugger.reads, 8U);
}

}  // namespace
}  // namespace tensorpeek
