#include <numeric>
#include <opencv2/core.hpp>
#include <opencv2/core/cuda.hpp>
#include <opencv2/core/ocl.hpp>

#include "element_oracle.h"

template <class T>
void record_mat(const char* name, const char* dtype, const cv::Mat& mat) {
  Indices shape;
  for (int axis = 0; axis < mat.dims; ++axis) shape.push_back(mat.size[axis]);
  if (mat.channels() > 1) shape.push_back(mat.channels());
  record(name, dtype, shape, [&](const Indices& i) {
    const std::vector<int> index(i.begin(), i.end());
    return reinterpret_cast<const T*>(mat.ptr(index.data()))[mat.channels() > 1 ? i.back() : 0];
  });
}

#define MAT(mat, T, dtype) record_mat<T>(#mat, dtype, mat)

template <class T>
cv::Mat counting(const std::vector<int>& sizes, int channels = 1) {
  cv::Mat mat(sizes, CV_MAKETYPE(cv::DataType<T>::depth, channels));
  std::iota(mat.ptr<T>(), mat.ptr<T>() + (mat.total() * channels), T(1));
  return mat;
}

int main() {
  cv::Mat pixels(1, 2, CV_8UC3, cv::Scalar(10, 20, 30));
  cv::Mat gray = counting<uchar>({4, 5});
  cv::Mat chars = counting<schar>({2, 2}, 2);
  cv::Mat depth = counting<ushort>({2, 3});
  cv::Mat shorts = counting<short>({1, 2}, 9);
  cv::Mat labels = counting<int>({3, 1});
  cv::Mat color = counting<float>({4, 4}, 3);
  cv::Mat region = color(cv::Rect(1, 2, 3, 2));
  cv::Mat column = gray.col(3);
  cv::Mat diagonal = gray.diag(1);
  cv::Mat blob = counting<double>({2, 3, 2, 4});
  cv::Mat part = blob({cv::Range(1, 2), cv::Range(1, 3), cv::Range::all(), cv::Range(2, 4)});
  cv::Mat volume = counting<int>({2, 2, 3}, 2);
  float buffer[] = {1, 2, -1, 3, 4, -1};
  cv::Mat borrowed(2, 2, CV_32F, buffer, 3 * sizeof(float));
  cv::Mat_<float> typed = counting<float>({2, 3});
  cv::Mat_<cv::Vec3f> typed_color = region;
  std::vector<cv::Mat> pyramid{gray, region};
  MAT(pixels, uchar, "uint8"), MAT(gray, uchar, "uint8"), MAT(chars, schar, "int8");
  MAT(depth, ushort, "uint16"), MAT(shorts, short, "int16"), MAT(labels, int, "int32");
  MAT(region, float, "float32"), MAT(column, uchar, "uint8"), MAT(diagonal, uchar, "uint8");
  MAT(blob, double, "float64"), MAT(part, double, "float64"), MAT(volume, int, "int32");
  MAT(borrowed, float, "float32"), MAT(typed, float, "float32");
  MAT(typed_color, float, "float32");

  cv::Matx23d matx(1, 2, 3, 4, 5, 6);
  cv::Vec3b vec(7, 8, 9);
  cv::Scalar scalar(1, 2);
  record("matx", "float64", {2, 3}, [&](const Indices& i) { return matx(i[0], i[1]); });
  record("vec", "uint8", {3}, [&](const Indices& i) { return vec[i[0]]; });

  cv::ocl::setUseOpenCL(false);
  cv::UMat unified, unified_blob, unified_empty;
  color.copyTo(unified), blob.copyTo(unified_blob);
  cv::UMat unified_region = unified(cv::Rect(1, 2, 3, 2));
  cv::UMat shared = region.getUMat(cv::ACCESS_READ);
  for (const auto& [name, umat] : {std::pair{"unified_region", unified_region}, {"shared", shared}})
    record_mat<float>(name, "float32", umat.getMat(cv::ACCESS_READ));
  record_mat<double>("unified_blob", "float64", unified_blob.getMat(cv::ACCESS_READ));

  std::vector<cv::Point2f> points{{1, 2}, {3, 4}, {5, 6}};
  std::vector<short> numbers{7, 8}, no_numbers;
  const double number = 2.5;
  cv::InputArray in_mat = region, in_matx = matx, in_umat = unified_region, in_points = points;
  cv::InputArray in_number = number, in_mats = pyramid, in_nothing = cv::noArray();
  cv::OutputArray out_numbers = numbers, out_empty = no_numbers;
  cv::InputOutputArray both = gray;
  record_mat<float>("in_mat", "float32", in_mat.getMat());
  record_mat<double>("in_matx", "float64", in_matx.getMat());
  record_mat<float>("in_umat", "float32", in_umat.getMat());
  record_mat<double>("in_number", "float64", in_number.getMat());
  record_mat<uchar>("both", "uint8", both.getMat());
  record("in_points", "float32", {3, 2},
         [&](const Indices& i) { return in_points.getMat().at<cv::Vec2f>(i[0])[i[1]]; });
  record("out_numbers", "int16", {2},
         [&](const Indices& i) { return out_numbers.getMat().at<short>(i[0]); });

  cv::Mat halves;
  borrowed.convertTo(halves, CV_16F);
  cv::cuda::GpuMat on_gpu(2, 1, CV_32FC3, buffer, 4 * sizeof(float));
  cv::UMat on_opencl(2, 2, CV_8U);
  on_opencl.u->handle = buffer;
  cv::Mat empty;
  alignas(cv::Mat) unsigned char garbage[sizeof(cv::Mat)] = {1, 2, 3, 4};
  const cv::Mat& not_a_mat = *reinterpret_cast<cv::Mat*>(garbage);
  cv::Mat too_tall = region;
  too_tall.rows = too_tall.size[0] = 3;
  return 0;  // break: main
}
