// Evaluates expressions with a real library, chosen by a macro, and writes each one's text and its
// values in row-major order to $ORACLE, as a line of JSON.

#include <cstdlib>
#include <fstream>
#include <iomanip>
#include <map>
#include <string>
#include <vector>

using Values = std::vector<double>;

Values values_of(double scalar) { return {scalar}; }

#if defined(WITH_TORCH)
#include <torch/nn.h>
#include <torch/utils.h>

Values values_of(const at::Tensor& tensor) {
  const at::Tensor flat = tensor.to(at::kDouble).contiguous();
  return {flat.data_ptr<double>(), flat.data_ptr<double>() + flat.numel()};
}
Values values_of(const std::tuple<at::Tensor, at::Tensor>& both) {
  return values_of(std::get<0>(both));
}

struct NetImpl : torch::nn::Module {
  torch::nn::Linear fc{register_module("fc", torch::nn::Linear(3, 2))};
  torch::nn::Sequential rest{register_module(
      "rest",
      torch::nn::Sequential(torch::nn::BatchNorm1d(2),
                            torch::nn::Linear(torch::nn::LinearOptions(2, 1).bias(false))))};
};
TORCH_MODULE(Net);
#elif defined(WITH_EIGEN)
#include <Eigen/Dense>

template <class Derived>
Values values_of(const Eigen::DenseBase<Derived>& expression) {
  const auto all = expression.eval().template cast<double>().eval();
  const auto flat = all.template reshaped<Eigen::RowMajor>();
  return {flat.begin(), flat.end()};
}
#elif defined(WITH_ARMADILLO)
#include <armadillo>

template <class Derived>
Values values_of(const arma::Base<double, Derived>& expression) {
  const arma::mat rows = arma::mat(expression.get_ref()).t();
  return {rows.begin(), rows.end()};
}
#else
#include <opencv2/core.hpp>

Values values_of(const cv::Mat& matrix) {
  const cv::Mat flat = matrix.clone().reshape(1, 1);
  return {flat.begin<double>(), flat.end<double>()};
}
template <int Rows, int Columns>
Values values_of(const cv::Matx<double, Rows, Columns>& matrix) {
  return values_of(cv::Mat(matrix));
}
#endif

std::ofstream oracle(std::getenv("ORACLE"));

void write_case(const char* text, const Values& values) {
  oracle << std::setprecision(17) << "{\"expression\": " << std::quoted(text) << ", \"values\": [";
  for (size_t i = 0; i < values.size(); ++i) oracle << (i > 0 ? ", " : "") << values[i];
  oracle << "]}" << std::endl;
}

#define CASE(...) write_case(#__VA_ARGS__, values_of(__VA_ARGS__))

// clang-format off
int main() {
  double scale = 2.5;
  float shift = -0.75F;
  int i = 1;
#if defined(WITH_TORCH)
  torch::manual_seed(1);
  at::Tensor t = at::randn({2, 3, 4}, at::kDouble), m = at::randn({3, 3}, at::kDouble);
  Net net;
  std::map<std::string, at::Tensor> named{{"fc.weight", net->fc->weight + 1}, {"extra", m}};
  std::vector<at::Tensor> batch{t, m};
  CASE(m * m); CASE(t * scale + shift); CASE(t[i] - t[0]); CASE(m.t()); CASE(t.transpose(0, 1));
  CASE(m.transpose(0, 1)); CASE(t.permute({2, 0, 1})); CASE(t.reshape({4, -1}).t());
  CASE(t.view({6, 4})[i]); CASE(t.flatten(1)[i]); CASE(t.unsqueeze(1).squeeze(0)[i]);
  CASE(m.diagonal(-1)); CASE(t.sum()); CASE(t.sum({0, 2})); CASE(t - t.mean(1, true)); CASE(t.std());
  CASE(t.std(false)); CASE(t.std(1)); CASE(t.var({0, 1}, false)); CASE(t.var(2, true, true) + t);
  CASE(t.max()); CASE(t.min(1)); CASE(t.argmax()); CASE(t.argmin(2)); CASE(t.norm()); CASE(m.norm(1));
  CASE(t.norm(2, 1)); CASE(t.topk(2)); CASE(t.topk(1, 0, false)); CASE(t.softmax(1)); CASE(m.trace());
  CASE(m.det()); CASE(m.inverse()); CASE(t.clamp(0, 1)); CASE((t * 4).round()); CASE(t.abs().sqrt());
  CASE(m.where(m > 0, m.t())); CASE((t > 0).any(1)); CASE(m.multiply(m)); CASE(t.size(-1));
  CASE(t.dim()); CASE(t.numel()); CASE(t.sizes()[i]); CASE(batch[i].exp()); CASE(batch.size());
  const at::Tensor bytes = at::arange(2, at::kByte).flip(0);
  write_case("t[bytes]", values_of(t.index({bytes})));
  for (const auto& item : net->named_parameters())
    write_case(("net[\"" + item.key() + "\"]").c_str(), values_of(item.value().detach()));
#elif defined(WITH_EIGEN)
  Eigen::MatrixXd A = Eigen::MatrixXd::Random(3, 3), B = Eigen::MatrixXd::Random(3, 2);
  Eigen::Vector3d v(1, 2, 3), t(0.5, -2.5, 1.5);
  Eigen::RowVector3d w(4, 5, 7);
  Eigen::Array22d a;
  a << 0.5, 2.5, -1.5, 4;
  Eigen::MatrixXd row = w;
  auto corner = A.topLeftCorner(2, 2);
  auto squares = A.array();
  CASE(A * B); CASE(A * v); CASE(w * A); CASE(v * w); CASE(w * v); CASE(v * t.transpose());
  CASE(v.transpose() * A * v); CASE(A * scale); CASE(A / shift); CASE(corner * corner);
  CASE(squares * squares); CASE(a * a); CASE(a.matrix() * a.matrix()); CASE(A.array() * A.array());
  CASE((A - A.transpose()) * B); CASE(A.col(0) * A.row(i)); CASE(A.row(0) * B); CASE(A(i, 2));
  CASE(t(i)); CASE(w(0, 2)); CASE(v[i]); CASE(B.rows()); CASE(v.cols()); CASE(w.cols()); CASE(B.size());
  CASE(B.sum()); CASE(B.mean()); CASE(B.norm()); CASE(A.trace()); CASE(A.diagonal(1));
  CASE(A * A.diagonal()); CASE(A.determinant()); CASE(A.inverse() * v); CASE(B.maxCoeff());
  CASE(a.round()); CASE(a.inverse()); CASE(a.min(1)); CASE(a.max(a * a)); CASE(a.abs().sqrt());
  CASE((a > 0).all()); CASE(B.cwiseAbs()); CASE(row.transpose() - v); CASE(v + A * row.transpose());
#elif defined(WITH_ARMADILLO)
  arma::mat A(3, 3, arma::fill::randn), B(3, 2, arma::fill::randn);
  arma::vec v{1, 2, 3};
  arma::rowvec w{4, 5, 7};
  arma::cube Q(2, 3, 4, arma::fill::randn);
  CASE(A * B); CASE(A * v); CASE(w * A); CASE(v * w); CASE(v.t() * A * v); CASE(A * scale + shift);
  CASE(A / A.t()); CASE(A.col(0) * A.row(i)); CASE(A(i, 2)); CASE(v(i)); CASE(Q(1, 2, 3));
  CASE(B.max()); CASE(B.size()); CASE(A.i()); CASE(A.diag(1)); CASE(B.st());
#else
  cv::Mat A(3, 3, CV_64F), B(3, 2, CV_64F), image(2, 3, CV_64FC3);
  for (cv::Mat* one : {&A, &B, &image}) cv::randu(*one, -1, 1);
  cv::Mat_<double> typed = B;
  cv::Matx22d M(1, 2, 3, 5);
  cv::Vec2d v(7, 11);
  CASE(A * B); CASE(A.t() * A); CASE(A * scale + shift); CASE(A / A.t()); CASE(A.mul(A));
  CASE(A.col(0) * A.row(i)); CASE(A.inv()); CASE(image.t()); CASE(image.row(i)); CASE(image / 255);
  CASE(typed(2, i)); CASE(M * v); CASE(M * M.t()); CASE(M(i, 0)); CASE(v * v.t());
#endif
  return i - 1;  // break: main
}
