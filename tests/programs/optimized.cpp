// Built with -O2: one tensor is reached through a register, one is held in pieces, and one is gone.

#include <dlpack/dlpack.h>

float values[] = {1, 2};
int64_t shape[] = {2};

[[gnu::noipa]] void use(const void* /*pointer*/) {}

[[gnu::noipa]] void work(const DLTensor& tensor) {
  DLTensor gone;
  DLTensor partial;
  partial.data = tensor.data;
  use(partial.data);  // break: work
  use(&tensor);
}

int main() { work({values, {kDLCPU, 0}, 1, {kDLFloat, 32, 1}, shape, nullptr, 0}); }
