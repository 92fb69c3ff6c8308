// For the benchmarks: each turn of a loop is a fresh stop, with no cache to flatter anyone.

#include <ATen/ATen.h>

#include <iostream>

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

int main(int argc, char**) {
  if (argc > 1) crowd();
  Tensor small = at::randn({3, 4});
  Tensor medium = at::randn({100, 100});
  Tensor million = at::randn({1000, 1000});
  Tensor huge = at::randn({1000000}).expand({100000, 1000000});
  for (int turn = 0;;) {
    ++turn;  // break: main
  }
}
