// Tensors in each kind of place that `tensor list` looks into.
#include <dlpack/dlpack.h>

#include <memory>
#include <string>
#include <vector>

float values[6];
int64_t shape[] = {2, 3};
const DLTensor sample{values, {kDLCPU, 0}, 2, {kDLFloat, 32, 1}, shape, nullptr, 0};

struct Base {
  DLTensor inherited = sample;
};

struct Model : Base {
  std::string name = "model";
  struct Layer {
    DLTensor weight = sample;
  } layers[2];
  std::unique_ptr<DLTensor> owned = std::make_unique<DLTensor>(sample);
  Model* next = this;

  int forward(const DLTensor& input, DLTensor* absent) {
    std::vector<DLTensor> many(20, sample);
    int size = input.ndim;  // break: forward
    DLTensor later = sample;
    return size + later.ndim + (absent == nullptr ? 0 : 1);
  }
};

int main() {
  const DLTensor by_value = sample;
  const DLTensor by_reference = sample;
  const auto closure = [by_value, &by_reference](const DLTensor(&inputs)[1]) {
    int axes = by_value.ndim + by_reference.ndim;
    for (const DLTensor& input : inputs) {
      axes += input.ndim;  // break: lambda
    }
    return axes;
  };
  const DLTensor crowd[2][16][16] = {};
  return Model().forward(sample, nullptr) + closure({sample});  // break: main
}
