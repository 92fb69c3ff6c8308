// Globals whose values come from the command line, and so are not those in the executable.

#include <dlpack/dlpack.h>

#include <algorithm>
#include <cstdlib>

int64_t size = 1;
alignas(4096) float data[4096] = {1, 1, 1};
alignas(4096) float bss[4096];
DLTensor global;
extern const float constants[] = {4, 5, 6};

int main(int count, char** arguments) {
  size = 4096;
  auto* heap = static_cast<float*>(std::aligned_alloc(4096, sizeof data));
  for (float* block : {data, bss, heap}) std::fill_n(block, size, std::atof(arguments[1]));
  DLTensor tensor{heap, {kDLCPU, 0}, 1, {kDLFloat, 32, 1}, &size, nullptr, 0};
  global = tensor;
  if (count > 2) std::abort();  // break: main
  float first[] = {data[0], 0};
  DLTensor later{first, {kDLCPU, 0}, 0, {kDLFloat, 32, 1}, nullptr, nullptr, 0};
  return later.ndim;  // break: end
}
