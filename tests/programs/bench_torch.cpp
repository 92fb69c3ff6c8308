// For the benchmarks: each turn of a loop is a fresh stop, with no cache to flatter anyone.

#include <ATen/ATen.h>

#include <cstdlib>
#include <iostream>
#include <string>
#include <vector>

using at::Tensor;

#define FIVE(name) \
  Tensor name##0 = make(), name##1 = make(), name##2 = make(), name##3 = make(), name##4 = make();
#define TEN(name) FIVE(name##a) FIVE(name##b)

Tensor make() { return at::randn({1000, 1000}); }

void crowd() {
  int steps = 0;
  TEN(a);
  TEN(b);
  TEN(c);
  TEN(d);
  TEN(e);
  do {
    steps += 1;  // break: crowd
  } while (++steps != 0);
}

void print_to_cout(const Tensor& tensor) { std::cout << tensor << std::endl; }

int from_environment(const char* name, int usual) {
  const char* text = std::getenv(name);
  return text == nullptr ? usual : std::stoi(text);
}

int main(int argc, char** argv) {
  const std::string mode = argc > 1 ? argv[1] : "";
  if (mode == "crowd") crowd();

  // A heap of tensors, each of 4 MB with ten small ones, or of other data.
  std::vector<Tensor> kept;
  for (int i = 0; i < from_environment("TENSOR_MB", 0) / 4; ++i) {
    kept.push_back(at::ones({1024, 1024}));
    for (int j = 0; j < 10; ++j) kept.push_back(at::ones({16}));
  }
  const std::vector<std::string> other(from_environment("OTHER_MB", 0) * 16,
                                       std::string(64 << 10, 'x'));

  Tensor small = at::randn({3, 4});
  Tensor medium = at::randn({100, 100});
  Tensor million = at::randn({1000 * from_environment("SCALE", 1), 1000});
  Tensor huge = at::randn({1000000}).expand({100000, 1000000});
  for (int turn = 0;;) {
    if (mode == "abort") std::abort();
    ++turn;  // break: main
  }
}
