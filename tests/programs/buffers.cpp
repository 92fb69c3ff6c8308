// Pointers, arrays and containers, with no tensor library.

#include <dlpack/dlpack.h>
#include <sys/mman.h>

#include <array>
#include <complex>
#include <cstdint>
#include <cstdlib>
#include <numeric>
#include <span>
#include <vector>

struct Point {
  int x, y;
};

int main(int argc, char**) {
  std::vector<float> flat(24);
  std::iota(flat.begin(), flat.end(), 0.F);
  float* floats = flat.data();
  void* opaque = floats;
  uintptr_t address = reinterpret_cast<uintptr_t>(floats);
  std::span<float> part(floats + 2, 3);
  std::array<short, 4> shorts{1, -2, 3, -4};
  int grid[2][3] = {{1, 2, 3}, {4, 5, 6}};
  float* table[2] = {floats, floats + 10};
  std::complex<double> waves[2] = {{1, 2}, {3, -4}};
  uint16_t brain_bits[2] = {0x3f80, 0xc020};
  Point point{1, 2};
  int rows = 2;
  int cols = 3;
  int back = -1;

  // One page of ones, one that is reserved with no access, and one that is not mapped.
  auto* pages =
      static_cast<int*>(mmap(nullptr, 2 * 4096, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  mprotect(pages, 4096, PROT_READ | PROT_WRITE);
  std::fill_n(pages, 1024, 1);
  int* unmapped = reinterpret_cast<int*>(4096);

  int64_t shape[] = {4, 6};
  DLTensor matrix{floats, {kDLCPU, 0}, 2, {kDLFloat, 32, 1}, shape, nullptr, 0};
  DLTensor scalar{floats, {kDLCPU, 0}, 0, {kDLFloat, 32, 1}, shape, shape, 0};
  if (argc > 1) std::abort();
  return 0;  // break: main
}
