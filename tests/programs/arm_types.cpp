// The types and the pointers that are different on Arm.

#include <arm_neon.h>

#include <Eigen/Core>
#include <array>
#include <cstdint>
#include <cstdlib>
#include <deque>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

template <class T>
T* with_tag(T* pointer, uintptr_t tag) {
  return reinterpret_cast<T*>(reinterpret_cast<uintptr_t>(pointer) << 8 >> 8 | tag << 56);
}

// Every allocation has another tag in its top byte, as with memory tagging or HWASan.
void* operator new(size_t size) {
  static uint8_t count = 0;
  return with_tag(std::malloc(size), 0x80 | ++count);
}
void operator delete(void* pointer) noexcept { std::free(with_tag(pointer, 0)); }
void operator delete(void* pointer, size_t /*size*/) noexcept { operator delete(pointer); }

struct Model {
  Eigen::Vector2d bias{1, 2};
  std::vector<float> weights{3, 4, 5};
  std::map<std::string, std::vector<int>> named{{"a rather long name, on the heap", {6, 7}}};
};

struct Wide {
  Eigen::Vector4d first, second;
};

double by_value(std::array<double, 2> reals, std::span<float> view, Wide wide) {
  return reals[0] + view[0] + wide.first[0];  // break: arguments
}

void keep(const void* /*pointer*/) {}

void short_lived() {
  double local[2] = {1, 2};
  keep(local);  // break: watched
  local[1] = 3;
  keep(local);
}

void overwrite() {
  double other[2] = {8, 9};
  keep(other);
}

int main() {
  long double wide[] = {1.5L, -0.1L, 0, 1e300L};
  char letters[] = {1, static_cast<char>(200)};
  wchar_t wide_letters[] = {1, static_cast<wchar_t>(4'000'000'000)};
  __fp16 halves[] = {0.5, -2};
  const uint16_t brain_bits[] = {0x3fc0, 0xc040, 0, 0};  // 1.5 and -3
  const auto* brains = reinterpret_cast<const __bf16*>(brain_bits);
  float32x4_t lanes = {1, 2, 3, 4};
  int8x8_t small_lanes = {1, -2, 3, -4, 5, -6, 7, -8};
  float16x4_t half_lanes = {1, 2, 3, 4};
  bfloat16x4_t brain_lanes;
  __builtin_memcpy(&brain_lanes, brain_bits, sizeof brain_lanes);
  float32x4x2_t both = {lanes, lanes + lanes};

  std::vector<float> tagged{1, 2, 3};
  std::vector<std::vector<int>> rows{{1, 2}, {3, 4}};
  std::deque<short> queue{1, 2, 3};
  std::vector<bool> bits{true, false, true};
  std::map<int, std::vector<int>> ordered{{1, {1}}, {2, {2, 2}}, {3, {3, 3, 3}}};
  std::unordered_map<int, std::vector<int>> hashed(ordered.begin(), ordered.end());
  auto model = std::make_unique<Model>();
  Eigen::Map<Eigen::Vector3f> view(tagged.data());
  auto* gone = new float[3]{1, 2, 3};
  Eigen::Map<Eigen::Vector3f> dangling(gone);
  delete[] gone;
  if (std::getenv("ABORT") != nullptr) std::abort();

  by_value({1, 2}, tagged, {{1, 2, 3, 4}, {5, 6, 7, 8}});  // break: main
  for (int turn = 0; turn < 3; ++turn) {
    tagged[2] += 1;  // break: loop
  }
  short_lived();
  overwrite();
  return 0;  // break: end
}
