// What people look at in a viewer. The tests know the formula of each.
#include <Eigen/SparseCore>
#include <cmath>
#include <opencv2/core.hpp>
#include <vector>

struct Filter {
  Eigen::MatrixXd covariance = Eigen::MatrixXd::Zero(15, 15);
  Eigen::Matrix3Xf track = Eigen::Matrix3Xf::Zero(3, 600);
};

void predict(Filter& filter, int turn) {
  const Eigen::Matrix2f weights{{1, 2}, {3, 4}};
  filter.covariance(2, 3) = turn;
  filter.covariance(0, 0) += 0 * weights(0, 0);  // break: predict
}

float* ramp() {
  static float values[4] = {1, 2, 3, 4};
  return values;
}

int main() {
  cv::Mat frame(1080, 1920, CV_8UC3);
  cv::Mat depth(480, 640, CV_32F);
  for (int y = 0; y < frame.rows; ++y) {
    for (int x = 0; x < frame.cols; ++x) {
      const bool is_ball = std::hypot(x - 1300, y - 400) < 250;
      frame.at<cv::Vec3b>(y, x) = is_ball ? cv::Vec3b(0, 0, 255) : cv::Vec3b(x / 8, y / 5, 40);
    }
  }
  for (int y = 0; y < depth.rows; ++y) {
    for (int x = 0; x < depth.cols; ++x)
      depth.at<float>(y, x) = 4 - (y / 200.F) + (std::sin(x / 45.F) * std::cos(y / 35.F) / 2);
  }
  depth.at<float>(300, 411) = NAN;
  depth.at<float>(10, 10) = 1e6;

  Filter filter;
  for (int i = 0; i < 15; ++i) {
    for (int j = 0; j < 15; ++j) filter.covariance(i, j) = (16 - std::abs(i - j)) / 4.;
  }
  for (int i = 0; i < 600; ++i)
    filter.track.col(i) << std::cos(i / 30.F), std::sin(i / 30.F), i / 300.F;

  constexpr int unknowns = 100'000;
  std::vector<Eigen::Triplet<double>> entries{{0, unknowns - 1, 5}};
  for (int i = 0; i < unknowns; ++i) {
    entries.emplace_back(i, i, 2);
    if (i > 0) entries.insert(entries.end(), {{i, i - 1, -1}, {i - 1, i, -1}});
  }
  Eigen::SparseMatrix<double> laplacian(unknowns, unknowns);
  laplacian.setFromTriplets(entries.begin(), entries.end());

  const Eigen::Matrix2f weights{{5, 6}, {7, 8}};
  const float* pointer = weights.data();
  for (int turn = 0; turn < 100; ++turn) predict(filter, turn);
  return pointer == nullptr;
}
