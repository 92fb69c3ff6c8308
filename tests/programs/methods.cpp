// Prints what each library makes of the expressions that are given to `p`.
#include <ATen/ATen.h>

#include <Eigen/Dense>
#include <armadillo>
#include <complex>
#include <cstdio>
#include <cstdlib>

#define SHOW(...) std::printf("%s\t%.17g\n", #__VA_ARGS__, number(__VA_ARGS__))

double number(double value) { return value; }
double number(const at::Tensor& value) { return value.item<double>(); }
int64_t rank_of(const at::Tensor& tensor) { return tensor.dim(); }

int main(int count, char**) {
  at::Tensor t = at::arange(6, at::kFloat).reshape({2, 3}), a = t * t, b = t + 1, mask = t > 2;
  Eigen::MatrixXd m{{1, 2, 3}, {4, 5, 6}};
  Eigen::Matrix<double, 2, 3, Eigen::RowMajor> r = m * 2;
  Eigen::Matrix2d s{{2, 1}, {0, 3}};
  Eigen::Array22d e = s.array();
  Eigen::VectorXf v{{1, 2, 3}};
  Eigen::RowVector3i w{7, 8, 9};
  Eigen::Vector2cd z = Eigen::Vector2cd::Ones();
  Eigen::Quaterniond q{0, 1, 0, 0};
  arma::mat am{{1, 2, 3}, {4, 5, 6}};
  arma::cube cube(2, 3, 4);
  for (arma::uword n = 0; n < cube.n_elem; ++n) cube[n] = n;
  const int i = 1;

  // clang-format off
  SHOW(t.size(0)); SHOW(t.size(-1) * 2 + 1); SHOW(t.dim()); SHOW(t.numel()); SHOW(t[1][2]);
  SHOW(t[-1][i]); SHOW(t.sum()); SHOW(t.mean()); SHOW(t.std()); SHOW(t.var()); SHOW(t.max());
  SHOW(t.min()); SHOW(t.norm()); SHOW(t.argmax()); SHOW(t.sum(0)[2]); SHOW(t.t()[2][1]);
  SHOW(t.sizes()[1]); SHOW((a - b).abs().max()); SHOW((t * 2.5)[1][1]); SHOW((-t)[0][1]);
  SHOW((a / b)[1][0]); SHOW((t[0] - t[1]).sum()); SHOW(t.transpose(0, 1)[2][0]);
  SHOW(t.flatten()[4]); SHOW(t.softmax(1)[0][0]); SHOW(t.isnan().any()); SHOW(t.unsqueeze(0).dim());
  SHOW(mask.sum() / mask.numel()); SHOW(t.argmax() / 2); SHOW(t.size(1) / 2);
  SHOW(m(1, 2)); SHOW(m(1)); SHOW(r(1)); SHOW(m.rows()); SHOW(m.cols()); SHOW(m.size());
  SHOW(m.sum()); SHOW(m.mean()); SHOW(m.norm()); SHOW(m.maxCoeff()); SHOW(m.minCoeff());
  SHOW(v[i]); SHOW(v(2)); SHOW(v(2, 0)); SHOW(w(0, 2)); SHOW(v.rows()); SHOW(w.rows());
  SHOW(m.row(1)(2)); SHOW(m.col(1)[1]); SHOW(m.transpose()(2, 0)); SHOW((m - r)(1, 1));
  SHOW((s * s)(0, 1)); SHOW((e * e)(0, 1)); SHOW(s.trace()); SHOW(s.determinant());
  SHOW(s.inverse()(0, 1)); SHOW(s.diagonal()[1]); SHOW((s * m)(0, 2)); SHOW(m.row(0).cols());
  SHOW(am[1]); SHOW(am(3)); SHOW(am(0, 2)); SHOW(am.max()); SHOW(am.size()); SHOW(am.row(1)(2));
  SHOW(cube(1, 2, 3)); SHOW(cube[7]); SHOW(am.at(1, 2)); SHOW(m.coeff(1, 0)); SHOW(m.coeffRef(0, 1));
  // clang-format on
  std::fflush(stdout);
  const bool instantiated = t.defined() && z[0].real() + q.norm() + rank_of(t) > 0;
  if (count > 1) std::abort();
  for (int turn = 0; turn < 5; ++turn) {  // break: start
    b.add_(1);
    v[0] = turn;  // break: loop
  }
  return !instantiated;
}
