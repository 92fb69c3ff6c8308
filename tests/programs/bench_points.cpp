// For the benchmarks: many small tensors in one container. Each turn of the loop is a fresh stop.

#include <Eigen/Core>
#include <vector>

int main() {
  std::vector<Eigen::Vector3d> points(5000);
  for (Eigen::Vector3d& point : points) point.setRandom();
  for (int turn = 0;;) {
    ++turn;  // break: main
  }
}
