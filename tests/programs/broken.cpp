// Tensors of three libraries in each state that a buggy program can leave them in.

#include <ATen/core/Tensor.h>
#include <ATen/ops/arange.h>
#include <ATen/ops/from_blob.h>
#include <sys/mman.h>

#include <Eigen/Core>
#include <cstdlib>
#include <cstring>
#include <opencv2/core.hpp>
#include <vector>

using Batch = std::vector<at::Tensor>;
using Strided = Eigen::Map<Eigen::MatrixXf, 0, Eigen::OuterStride<>>;

namespace {

at::Tensor a_tensor() { return at::arange(6.F).reshape({2, 3}).clone(); }
Eigen::MatrixXf a_matrix() { return Eigen::MatrixXf{{0, 1, 2}, {3, 4, 5}}; }
cv::Mat a_mat() { return cv::Mat_<float>({2, 3}, {0, 1, 2, 3, 4, 5}); }
Batch a_batch() { return {a_tensor(), a_tensor()}; }

template <class T>
T& moved_from(T value) {
  T& object = *new T(std::move(value));
  new T(std::move(object));
  return object;
}

/// Its own place is kept, and what it owned is freed.
template <class T>
T& destroyed(T& object) {
  object.~T();
  return object;
}

template <class T>
T& filled_with(int byte) {
  return *static_cast<T*>(std::memset(std::malloc(sizeof(T)), byte, sizeof(T)));
}

int64_t* writable(at::IntArrayRef numbers) { return const_cast<int64_t*>(numbers.data()); }

/// Three ones, and then the end of the mapping.
float* before_a_hole() {
  auto* pages = static_cast<float*>(mmap(reinterpret_cast<void*>(0x200000000000), 8192,
                                         PROT_READ | PROT_WRITE,
                                         MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0));
  std::fill_n(pages, 2048, 1.F);
  munmap(pages + 1024, 4096);
  return pages + 1021;
}

[[gnu::noinline]] void pause_here(bool aborts) {
  if (aborts) std::abort();
  asm volatile("" : : : "memory");
}

}  // namespace

int main(int argc, char**) {
  at::Tensor sound_tensor = a_tensor();
  Eigen::MatrixXf sound_matrix = a_matrix();
  cv::Mat sound_mat = a_mat();
  Batch sound_batch = a_batch();

  at::Tensor& moved_tensor = moved_from(a_tensor());
  Eigen::MatrixXf& moved_matrix = moved_from(a_matrix());
  cv::Mat& moved_mat = moved_from(a_mat());
  Batch& moved_batch = moved_from(a_batch());

  at::Tensor& overwritten_tensor = filled_with<at::Tensor>('A');
  Eigen::MatrixXf& overwritten_matrix = filled_with<Eigen::MatrixXf>('A');
  cv::Mat& overwritten_mat = filled_with<cv::Mat>('A');
  Batch& overwritten_batch = filled_with<Batch>('A');
  at::Tensor& cleared_tensor = filled_with<at::Tensor>(0);
  Eigen::MatrixXf& negative_matrix = filled_with<Eigen::MatrixXf>(0xff);
  cv::Mat& cleared_mat = filled_with<cv::Mat>(0);
  at::Tensor& nowhere_tensor = *reinterpret_cast<at::Tensor*>(4096);
  Eigen::MatrixXf& nowhere_matrix = *reinterpret_cast<Eigen::MatrixXf*>(4096);

  at::Tensor overflowing_tensor = a_tensor();
  std::fill_n(writable(overflowing_tensor.sizes()), 2, int64_t{1} << 40);
  Strided overflowing_matrix(sound_matrix.data(), int64_t{1} << 40, int64_t{1} << 40, 1);
  cv::Mat overflowing_mat = a_mat();
  overflowing_mat.rows = overflowing_mat.cols = INT_MAX;
  Batch& overflowing_batch = *new Batch(a_batch());
  reinterpret_cast<at::Tensor**>(&overflowing_batch)[1] += int64_t{1} << 40;

  at::Tensor escaping_tensor = a_tensor();
  writable(escaping_tensor.strides())[0] = 1000;
  Strided escaping_matrix(sound_matrix.data(), 2, 3, int64_t{1} << 60);
  cv::Mat escaping_mat = a_mat();
  escaping_mat.step[0] = 4000;

  float* edge = before_a_hole();
  at::Tensor halved_tensor = at::from_blob(edge, {2, 3});
  Eigen::Map<Eigen::Matrix<float, 2, 3, Eigen::RowMajor>> halved_matrix(edge);
  cv::Mat halved_mat(2, 3, CV_32F, edge);
  // Its shape is possible, and all but three of its elements are not there.
  Eigen::Map<Eigen::VectorXf> endless_matrix(edge, int64_t{1} << 40);

  // Last, so that nothing takes over the memory that they free.
  auto* doomed = new std::tuple(a_tensor(), a_matrix(), a_mat(), a_batch());
  at::Tensor& destroyed_tensor = destroyed(std::get<0>(*doomed));
  Eigen::MatrixXf& destroyed_matrix = destroyed(std::get<1>(*doomed));
  cv::Mat& destroyed_mat = destroyed(std::get<2>(*doomed));
  Batch& destroyed_batch = destroyed(std::get<3>(*doomed));

  pause_here(argc > 1);  // break: main

  at::Tensor later_tensor = a_tensor();
  Eigen::MatrixXf later_matrix = a_matrix();
  cv::Mat later_mat = a_mat();
  Batch later_batch = a_batch();
  std::_Exit(0);
}
