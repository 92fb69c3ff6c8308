// Tensors at the ends of paths. Each operator counts its calls, and the debugger must make none.
#include <Eigen/Core>
#include <cstdlib>
#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

using Matrix = Eigen::MatrixXi;

int calls = 0;

Matrix counted_from(int first) {
  ++calls;
  return (Matrix(2, 2) << first, first + 1, first + 2, first + 3).finished();
}

struct Layer {
  Matrix w;
};

struct Shared {
  Matrix inherited = counted_from(70);
};

struct Net : virtual Shared {
  std::vector<Layer> layers{{counted_from(10)}, {counted_from(20)}};
  Layer& last = layers[1];
  unsigned bit : 2 = 1;
  static Matrix common;
};

Matrix Net::common = counted_from(80);

namespace model {
Net global;
}

struct Table {
  Matrix only = counted_from(90);
  Matrix& operator[](int /*key*/) { return ++calls, only; }
  Matrix& value() { return ++calls, only; }
  Matrix* operator+(int /*key*/) { return ++calls, &only; }
};

enum class Slot : char { first, second };

struct alignas(32) Wide {
  int values[2];
};

Layer* layer_of(Net& net, int index) { return ++calls, &net.layers[index]; }

int main(int argc, char** /*argv*/) {
  int i = 1;
  Net n;
  Net* np = &n;
  std::vector<Net> nets(1);
  std::vector<std::shared_ptr<Layer>> ls{std::make_shared<Layer>(n.layers[0]), nullptr};
  auto sp = std::make_shared<Matrix>(counted_from(30));
  auto up = std::make_unique<Layer>(n.layers[1]);
  auto many = std::make_unique<Matrix[]>(2);
  many[1] = counted_from(40);
  auto list = std::make_shared<std::vector<Layer>>(n.layers);
  auto it = n.layers.begin();
  std::optional<Matrix> op = counted_from(50), none;
  std::optional<int> count = 2;
  std::optional<Layer> maybe = n.layers[0];
  std::vector<int> dims{1, 2}, flat{1, 2, 3, 4};
  std::vector<void*> buffers{flat.data()};
  int raw[2][3] = {{1, 2, 3}, {4, 5, 6}};

  const std::string name = "a name that is too long to be inside the string";
  const char* letter = "w";
  std::unordered_map<int, Matrix> cache{{7, counted_from(10)}, {-3, counted_from(20)}};
  std::map<long, Layer> ordered;
  for (int key = 5; key < 50; key += 5) ordered[key].w = counted_from(key);
  std::map<std::string, Matrix> params{{"w", counted_from(10)}, {name, counted_from(20)}};
  std::unordered_map<std::string, Wide> wide{{"w", {1, 2}}, {"", {3, 4}}};
  std::map<Slot, std::map<int, int>> slots{{Slot::second, {{4, 1}}}};
  Slot slot = Slot::second;
  std::map<int, Matrix> empty;
  std::map<double, Matrix> by_real{{1, counted_from(10)}};
  std::deque<Matrix> queue{counted_from(10), counted_from(20)};
  Table table;
  cache[7] = cache[7] + 0 * table[0] + 0 * table.value() + 0 * *(table + 0) + 0 * layer_of(n, 0)->w;

  calls = 0;
  if (argc > 1) std::abort();  // break: main
  Net later;
  return calls;
}
