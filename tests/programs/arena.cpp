// Holds the bytes of a file at a fixed address, with nothing mapped after them, so that a test can
// lay out any arrays there with NumPy.
#include <sys/mman.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <vector>

#ifndef MAP_FIXED_NOREPLACE  // Without it the address is a hint, which macOS takes.
#define MAP_FIXED_NOREPLACE 0
#endif

float* leave() { std::_Exit(0); }

int main(int argc, char** argv) {
  const auto size = static_cast<long>(std::filesystem::file_size(argv[1]));  // break: size

  void* arena = mmap(reinterpret_cast<void*>(0x200000000000), size, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0);
  std::ifstream(argv[1], std::ios::binary).read(static_cast<char*>(arena), size);
  // Never touched, so it costs no memory, and takes long to read.
  auto* vast = static_cast<float*>(mmap(nullptr, argc > 2 ? 4096 : 1L << 36, PROT_READ,
                                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0));
  float x[2][3] = {{0.5F, -1.25F, 3}, {4.1F, __builtin_nanf(""), 6}};
  std::vector<float> v(4, 1);
  if (argc > 2) std::abort();  // break: main
  for (int step = 0; step < 300; ++step) {
    v[2] *= 2;
    x[0][0] = v[0];  // break: loop
  }
  return vast == nullptr;  // break: end
}
