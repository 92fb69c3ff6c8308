#include <ceres/jet.h>
#include <pcl/point_cloud.h>
#include <pcl/point_types.h>
#include <vector_types.h>

#include <Eigen/Geometry>
#include <opencv2/core.hpp>
#include <unsupported/Eigen/AutoDiff>

#include "element_oracle.h"

#define RECORD(expression, dtype, element, ...) \
  record(expression, dtype, {__VA_ARGS__}, [&](const Indices& i) { return element; })

using Jet = ceres::Jet<double, 3>;
using Dual = Eigen::AutoDiffScalar<Eigen::VectorXd>;

struct Camera {
  Eigen::Quaterniond rotation;
  Eigen::Vector3d translation;
};

int main() {
  std::vector<Eigen::Vector3d> points{{1, 2, 3}, {4, 5, 6}};
  std::vector<Eigen::Vector3d> sweep(100, Eigen::Vector3d::Ones());
  sweep[77].y() = NAN;
  RECORD("points", "float64", points[i[0]](i[1]), 2, 3);
  Eigen::Vector3d* first = points.data();
  RECORD("first --shape 2", "float64", first[i[0]](i[1]), 2, 3);
  std::vector<Eigen::Isometry3d> poses(2, Eigen::Isometry3d::Identity());
  poses[1].translation() = points[1];
  RECORD("poses", "float64", poses[i[0]](i[1], i[2]), 2, 4, 4);
  Eigen::Matrix<float, 2, 3, Eigen::RowMajor> by_rows[1];
  by_rows[0] << 1, 2, 3, 4, 5, 6;
  RECORD("by_rows", "float32", by_rows[0](i[1], i[2]), 1, 2, 3);
  std::vector<Camera> cameras{{{1, 2, 3, 4}, points[0]}, {{5, 6, 7, 8}, points[1]}};
  RECORD("cameras.rotation", "float64", cameras[i[0]].rotation.coeffs()(i[1]), 2, 4);
  RECORD("cameras", "float64",
         i[1] < 4 ? cameras[i[0]].rotation.coeffs()(i[1]) : cameras[i[0]].translation(i[1] - 4), 2,
         7);
  std::vector<Eigen::VectorXd> dynamic(2, points[0]);
  std::vector<Eigen::Matrix<double, Eigen::Dynamic, 1, 0, 4, 1>> bounded(2, points[0]);

  std::vector<cv::Point2f> corners{{1.5, 2}, {3, 4}};
  RECORD("corners", "float32", i[1] == 0 ? corners[i[0]].x : corners[i[0]].y, 2, 2);
  std::vector<cv::Vec4i> lines{{1, 2, 3, 4}, {5, 6, 7, 8}};
  RECORD("lines", "int32", lines[i[0]][i[1]], 2, 4);
  std::vector<cv::KeyPoint> keys{{corners[0], 7, 90, 0.5, 1}, {corners[1], 9, 45, 0.25, 2}};
  RECORD("keys.pt", "float32", i[1] == 0 ? keys[i[0]].pt.x : keys[i[0]].pt.y, 2, 2);
  RECORD("keys.size", "float32", keys[i[0]].size, 2);
  RECORD("keys.octave", "int32", keys[i[0]].octave, 2);
  std::vector<float3> velocities{{1, 2, 3}, {4, 5, 6}};
  RECORD("velocities", "float32", (&velocities[i[0]].x)[i[1]], 2, 3);

  pcl::PointCloud<pcl::PointXYZ> cloud;
  auto scan = std::make_shared<pcl::PointCloud<pcl::PointXYZI>>();
  pcl::PointCloud<pcl::PointNormal> normals;
  pcl::PointCloud<pcl::PointXYZRGB> coloured;
  for (float n = 0; n < 3; ++n) {
    cloud.emplace_back(n, 10 + n, 20 + n);
    scan->emplace_back(n, 10 + n, 20 + n, 30 + n);
    normals.emplace_back(n, 10 + n, 20 + n, 30 + n, 40 + n, 50 + n, 60 + n);
    coloured.emplace_back(n, n, n, uint8_t(200 + n), uint8_t{2}, uint8_t{3});
  }
  RECORD("cloud", "float32", cloud[i[0]].getVector3fMap()(i[1]), 3, 3);
  RECORD("cloud.z", "float32", cloud[i[0]].z, 3);
  RECORD("scan", "float32", i[1] < 3 ? (*scan)[i[0]].data[i[1]] : (*scan)[i[0]].intensity, 3, 4);
  RECORD("scan->points.intensity", "float32", (*scan)[i[0]].intensity, 3);
  RECORD("normals", "float32",
         i[1] < 3   ? normals[i[0]].data[i[1]]
         : i[1] < 6 ? normals[i[0]].normal[i[1] - 3]
                    : normals[i[0]].curvature,
         3, 7);
  RECORD("coloured.r", "uint8", coloured[i[0]].r, 3);

  Eigen::Matrix<Jet, 2, 3> m;
  Eigen::Matrix<Dual, Eigen::Dynamic, 1> duals(2);
  for (int n = 0; n < 6; ++n) m(n / 3, n % 3) = Jet(n + 1, n % 3) * Jet(n + 1, 0);
  for (int n = 0; n < 2; ++n) duals(n) = Dual(n + 0.5, 2, n);
  auto block = m.block(0, 1, 2, 2);
  auto diagonal = m.diagonal(1);
  Jet residuals[2] = {m(0, 1), m(1, 2)};
  std::vector<Eigen::Matrix<Jet, 2, 1>> projected{m.col(0), m.col(2)};
  RECORD("m", "float64", m(i[0], i[1]).a, 2, 3);
  RECORD("m.a", "float64", m(i[0], i[1]).a, 2, 3);
  RECORD("m.v", "float64", m(i[0], i[1]).v(i[2]), 2, 3, 3);
  RECORD("m[1, 2].v", "float64", m(1, 2).v(i[0]), 3);
  RECORD("block", "float64", block(i[0], i[1]).a, 2, 2);
  RECORD("diagonal.v", "float64", diagonal(i[0]).v(i[1]), 2, 3);
  RECORD("residuals.v", "float64", residuals[i[0]].v(i[1]), 2, 3);
  RECORD("projected", "float64", projected[i[0]](i[1]).a, 2, 2);
  RECORD("projected.v", "float64", projected[i[0]](i[1]).v(i[2]), 2, 2, 3);
  RECORD("duals", "float64", duals(i[0]).value(), 2);
  static const Eigen::Matrix<long double, 2, 1> wide(0.1L, 2.5L);
  RECORD("wide", "float64", wide(i[0]), 2);
  return 0;  // break: main
}
