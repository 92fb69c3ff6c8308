// The standard library's holders of tensors.

#include <dlpack/dlpack.h>

#include <map>
#include <memory>
#include <memory_resource>
#include <optional>
#include <stdexcept>
#include <string>
#include <tuple>
#include <unordered_map>
#include <variant>
#include <vector>

using Tensor = DLManagedTensor;

int numbers[100];
int64_t shape[] = {2};

/// Its elements are `first` and the next number.
Tensor from(int first) { return {{numbers + first, {kDLCPU, 0}, 1, {kDLInt, 32, 1}, shape}}; }

struct Layer {
  Tensor w;
  std::string name;
};

struct Thrower {
  Thrower() { throw std::runtime_error("no value"); }
  Thrower(const Thrower&) {}
};

struct Empty {};

std::pmr::map<std::pmr::string, Tensor> pooled{{"a", {}}};

int main() {
  for (int i = 0; i < 100; ++i) numbers[i] = i;
  Tensor plain = from(1);
  std::tuple<Tensor, int, Empty, Layer> tuple{from(2), 1, {}, {from(3)}};
  std::tuple<int, Tensor&> tied{0, plain};
  std::pair<Tensor, std::tuple<Tensor>> pair{from(4), {from(5)}};
  std::variant<int, Tensor, Layer> tensor = from(6), layer = Layer{from(7)}, number = from(8);
  number = 3;
  std::variant<Tensor, Thrower> valueless = from(9);
  try {
    valueless.emplace<Thrower>();
  } catch (const std::runtime_error&) {
  }
  std::variant<std::monostate, std::vector<Tensor>> several = std::vector{from(10), from(11)};
  std::optional<std::tuple<Tensor>> maybe = std::tuple{from(12)}, nothing;
  std::map<std::string, Layer> named{{"a \"b\"", {from(13)}}};
  std::unordered_map<int, Tensor> numbered;
  for (int i = 0; i < 18; ++i) numbered[i] = from(20 + i);
  std::vector<std::pair<int, Tensor>> pairs{{1, from(14)}};
  // These have one size, and in LLDB one name.
  std::tuple<Tensor, long> leading{from(17), 0};
  std::tuple<long, Tensor> trailing{0, from(18)};
  std::tuple<int, float> numbers_only{1, 2};
  int index = 3;
  plain.dl_tensor.ndim = index - 2;  // break: main
  std::tuple<Tensor> later{from(15)};
  std::variant<Tensor, int> later_variant = from(16);
  return index - 3;
}
