// A test turns each STEER in the executable, debug information included, into control characters.

#include <dlpack/dlpack.h>

#include <map>
#include <string>

float values[2];
int64_t shape[] = {2};
const DLTensor sample{values, {kDLCPU, 0}, 1, {kDLFloat, 32, 1}, shape, nullptr, 0};

struct STEER_type {
  DLTensor STEER_member = sample;
};

struct STEER_tensor : DLTensor {};

#line 19 "STEER.cpp"
[[gnu::noinline]] void visit() {}

#line 22 "names.cpp"
int main() {
  STEER_type object;
  STEER_type* pointer = &object;
  STEER_tensor derived{sample};
  DLTensor STEER_local = sample;
  std::map<std::string, DLTensor> named{{"sample", sample}};
  std::map<STEER_type*, DLTensor> by_pointer;
  std::string key = "STEER";
  visit();  // break: main
}
