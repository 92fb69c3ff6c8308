// Layouts that no release has: each must be measured rightly, or refused.

#include "plugin/libraries/libtorch/calibration.h"

#include "tests/unit/fake_debugger.h"
#include "tests/unit/property.h"

namespace tensorpeek {
namespace {

/// An undefined TensorImpl whose fields from the rank on start at word `geometry`.
std::vector<uint64_t> undefined_tensor(size_t geometry) {
  std::vector<uint64_t> words(48);
  words[0] = 0x7000;  // vtable
  words[5] = 0x9000;  // version counter
  words[geometry] = 1;
  words[geometry + 6] = 1;
  words[geometry + 13] = 50;
  words[geometry + 14] = uint64_t{3} << 40;
  return words;
}

Result<TorchLayout> measure(const std::vector<uint64_t>& words) {
  struct : FakeDebugger {
    ProcessInfo process() override { return {ProcessInfo::Kind::live}; }
  } debugger;
  debugger.symbols["_ZN3c1019UndefinedTensorImpl10_singletonE"] = 0x1000;
  debugger.store(0x1000, words);
  return torch_layout(debugger.program());
}

TEST(TorchLayout, FollowsMembersThatMove) {
  const auto layout = measure(undefined_tensor(11));
  ASSERT_TRUE(layout);
  EXPECT_EQ(layout->geometry, 88);
  EXPECT_EQ(layout->view_key, 40);
  EXPECT_EQ(layout->dtype_count, 50);
}

TEST(TorchLayout, RefusesAMemberInsertedAmongThoseItReads) {
  for (const int position : {2, 9, 12, 19, 21}) {
    auto words = undefined_tensor(7);
    words.insert(words.begin() + position, position == 2 ? 2 : 1, 0);
    const auto layout = measure(words);
    ASSERT_FALSE(layout) << position;
    EXPECT_EQ(layout.error().message,
              "this libtorch lays out its tensors in a way that tensorpeek does not know: expected "
              "1.13 or later; please report its version");
  }
}

}  // namespace
}  // namespace tensorpeek
