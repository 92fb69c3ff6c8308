// For the benchmarks: buffers of 256 MB, and Eigen matrices. Each turn of the loop is a fresh stop.
// $SCALE multiplies the size of `floats` and `copy`.

#include <unistd.h>

#include <Eigen/Core>
#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <random>
#include <vector>

template <class T>
[[gnu::optimize("O2")]] T* filled(const auto& convert, size_t scale = 1) {
  const size_t bytes = scale * (256 << 20);
  std::mt19937 random;
  std::normal_distribution<float> normal;
  constexpr size_t period = 100'003;
  T* data = new T[bytes / sizeof(T)];
  std::generate_n(data, period, [&] { return convert(normal(random)); });
  for (size_t i = period; i < bytes / sizeof(T); ++i) data[i] = data[i - period];
  return data;
}

int main(int argc, char**) {
  const size_t scale = std::getenv("SCALE") == nullptr ? 1 : std::atoi(std::getenv("SCALE"));
  float* floats = filled<float>([](float x) { return x; }, scale);
  float* copy = filled<float>([](float x) { return x; }, scale);
  auto* halves = filled<Eigen::half>([](float x) { return Eigen::half(x); });
  auto* brains = filled<Eigen::bfloat16>([](float x) { return Eigen::bfloat16(x); });
  auto* octets = filled<int8_t>([](float x) { return static_cast<int8_t>(x * 20); });
  Eigen::MatrixXf small = Eigen::MatrixXf::Random(3, 4);
  Eigen::MatrixXf medium = Eigen::MatrixXf::Random(30, 30);
  Eigen::MatrixXf large = Eigen::MatrixXf::Random(1000, 1000);
  const pid_t pid = getpid();
  for (int turn = 0; turn < 1000;) {
    if (argc > 1) std::abort();
    ++turn;  // break: main
  }
  return 0;  // break: end
}
