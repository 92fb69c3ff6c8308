// For the benchmarks: ten million points of three kinds. Each turn of the loop is a fresh stop.

#include <unistd.h>

#include <Eigen/Core>
#include <random>
#include <vector>

// These two have the layouts of PCL's PointXYZ and PointXYZI.
struct alignas(16) Padded {
  float x, y, z;
};
struct Uneven {
  float x, y, z;
  alignas(16) float intensity;
};

template <class Point, class Make>
std::vector<Point> cloud(const Make& make) {
  constexpr size_t count = 10'000'000;
  constexpr size_t period = 100'003;
  std::mt19937 random;
  std::normal_distribution<float> normal;
  std::vector<Point> points(count);
  for (size_t i = 0; i < count; ++i)
    points[i] = i < period ? make([&] { return normal(random); }) : points[i - period];
  return points;
}

int main() {
  auto dense =
      cloud<Eigen::Vector3d>([](auto next) { return Eigen::Vector3d(next(), next(), next()); });
  auto padded = cloud<Padded>([](auto next) { return Padded{next(), next(), next()}; });
  auto uneven = cloud<Uneven>([](auto next) { return Uneven{next(), next(), next(), next()}; });
  std::vector few_dense(dense.begin(), dense.begin() + 2000);
  std::vector few_padded(padded.begin(), padded.begin() + 2000);
  std::vector few_uneven(uneven.begin(), uneven.begin() + 2000);
  void *dense_data = dense.data(), *padded_data = padded.data(), *uneven_data = uneven.data();
  const pid_t pid = getpid();
  for (int turn = 0; turn < 1000;) {
    ++turn;  // break: main
  }
  return 0;
}
