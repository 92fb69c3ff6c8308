#include <Eigen/Core>
#include <Eigen/Geometry>
#include <Eigen/SparseCore>
#include <numeric>
#include <unsupported/Eigen/CXX11/Tensor>

#include "element_oracle.h"

using namespace Eigen;

#define MATRIX(m, dtype) \
  record(#m, dtype, {m.rows(), m.cols()}, [&](const Indices& i) { return m.coeff(i[0], i[1]); })
#define VECTOR(v, dtype) \
  record(#v, dtype, {v.size()}, [&](const Indices& i) { return v.coeff(i[0]); })
#define TENSOR(t)                                                         \
  record(#t, "float32", {t.dimension(0), t.dimension(1), t.dimension(2)}, \
         [&](const Indices& i) { return t(i[0], i[1], i[2]); })

template <class Plain>
Plain counting(Plain plain) {
  for (Index i = 0; i < plain.size(); ++i) plain.data()[i] = typename Plain::Scalar(i + 1);
  return plain;
}

struct Named {
  virtual ~Named() = default;
  long id = 7;
};

struct Position : Named, Vector3d {
  Position() : Vector3d(1, 2, 3) {}
  int frame = 4;
};

struct Body {
  Vector2f speed{1, 2};
  int mass = 3;
};

template <class Derived>
double corner(const MatrixBase<Derived>& generic) {
  return generic.coeff(0, 0);  // break: generic
}

int main() {
  Matrix3d m;
  m << 1, 2, 3, 4, 5, 6, 7, 8, 9;
  Matrix<int, 3, 4, RowMajor> row_major = counting(Matrix<int, 3, 4, RowMajor>());
  MatrixXf dynamic = counting(MatrixXf(4, 5));
  Matrix<float, Dynamic, 2> tall = counting(Matrix<float, Dynamic, 2>(3, 2));
  Matrix<float, Dynamic, Dynamic, 0, 4, 4> bounded = dynamic.topLeftCorner(2, 3);
  ArrayXXd array = counting(ArrayXXd(2, 3));
  MatrixXf one_column = counting(MatrixXf(3, 1));
  MatrixXf empty;
  Matrix<float, 0, 3> no_rows;
  VectorXd vector = counting(VectorXd(5));
  RowVector3f row_vector(1, 2, 3);
  Matrix<half, 2, 2> halves = counting(Matrix<half, 2, 2>());
  Matrix<bfloat16, 2, 1> brains = counting(Matrix<bfloat16, 2, 1>());
  Vector2cd complex(std::complex<double>(1, -2), std::complex<double>(0, 0.00002));
  Array<bool, 2, 2> mask = array.leftCols<2>() > 2;
  MATRIX(m, "float64"), MATRIX(row_major, "int32"), MATRIX(dynamic, "float32");
  MATRIX(tall, "float32"), MATRIX(bounded, "float32"), MATRIX(array, "float64");
  MATRIX(one_column, "float32"), MATRIX(empty, "float32"), MATRIX(halves, "float16");
  MATRIX(mask, "bool"), VECTOR(vector, "float64"), VECTOR(row_vector, "float32");
  VECTOR(brains, "bfloat16"), VECTOR(complex, "complex128");

  float buffer[64];
  std::iota(buffer, buffer + 64, 0.0F);
  using RowMajorXf = Matrix<float, Dynamic, Dynamic, RowMajor>;
  Map<const Matrix<float, 2, 3>> map(buffer);
  Map<MatrixXf, 0, Stride<Dynamic, Dynamic>> strided(buffer, 2, 3, {10, 2});
  Map<RowMajorXf, 0, OuterStride<7>> padded(buffer, 2, 3);
  Map<MatrixXf, 0, InnerStride<>> spaced(buffer, 2, 3, InnerStride<>(3));
  Map<RowVectorXf, 0, InnerStride<2>> every_other(buffer, 4);
  Map<VectorXf, 0, InnerStride<>> backwards(buffer + 9, 4, InnerStride<>(-2));
  Map<ArrayXf, 0, InnerStride<>> repeated(buffer + 9, 3, InnerStride<>(0));
  Ref<MatrixXf> ref = dynamic.block(1, 1, 2, 3);
  Ref<const MatrixXf> evaluated = dynamic + dynamic;
  Ref<RowVectorXf, 0, InnerStride<>> row_ref = dynamic.row(2);
  MATRIX(map, "float32"), MATRIX(strided, "float32"), MATRIX(padded, "float32");
  MATRIX(spaced, "float32"), MATRIX(ref, "float32"), MATRIX(evaluated, "float32");
  VECTOR(every_other, "float32"), VECTOR(backwards, "float32"), VECTOR(repeated, "float32");
  VECTOR(row_ref, "float32");

  auto block = m.block(1, 1, 2, 2);
  auto fixed_block = row_major.block<2, 3>(1, 1);
  auto row = dynamic.row(1);
  auto column = row_major.col(2);
  auto segment = vector.segment(1, 3);
  auto end_of_row = dynamic.row(2).tail<2>();
  auto block_of_map = strided.rightCols(2);
  auto transposed = row_major.transpose();
  auto block_of_transposed = dynamic.transpose().block(1, 2, 3, 2);
  auto transposed_column = dynamic.col(3).transpose();
  auto diagonal = dynamic.diagonal();
  auto lower_diagonal = row_major.diagonal(-1);
  auto as_array = dynamic.array();
  MATRIX(block, "float64"), MATRIX(fixed_block, "int32"), MATRIX(block_of_map, "float32");
  MATRIX(transposed, "int32"), MATRIX(block_of_transposed, "float32"), MATRIX(as_array, "float32");
  VECTOR(row, "float32"), VECTOR(column, "int32"), VECTOR(segment, "float64");
  VECTOR(end_of_row, "float32"), VECTOR(transposed_column, "float32");
  VECTOR(diagonal, "float32"), VECTOR(lower_diagonal, "int32");

  Quaterniond quaternion(/*w=*/4, /*x=*/1, /*y=*/2, /*z=*/3);
  Map<const Quaternionf> mapped_quaternion(buffer);
  Isometry3d pose = Isometry3d::Identity();
  pose.translation() << 1, 2, 3;
  AffineCompact2f compact;
  compact.matrix() << 1, 2, 3, 4, 5, 6;
  record("pose", "float64", {4, 4}, [&](const Indices& i) { return pose(i[0], i[1]); });
  record("compact", "float32", {2, 3}, [&](const Indices& i) { return compact(i[0], i[1]); });

  Tensor<float, 3> tensor = counting(Tensor<float, 3>(2, 3, 4));
  Tensor<float, 3, RowMajor, int> row_tensor = counting(Tensor<float, 3, RowMajor, int>(2, 3, 2));
  TensorFixedSize<float, Sizes<2, 1, 3>> fixed_tensor;
  std::iota(fixed_tensor.data(), fixed_tensor.data() + 6, 1.0F);
  TensorMap<const Tensor<float, 3, RowMajor>> tensor_map(buffer, 3, 2, 2);
  Tensor<float, 0> scalar;
  scalar() = 2.5;
  TENSOR(tensor), TENSOR(row_tensor), TENSOR(fixed_tensor), TENSOR(tensor_map);
  record("scalar", "float32", {}, [&](const Indices&) { return scalar(); });

  SparseMatrix<double> inserted(3, 4);
  inserted.insert(2, 3) = 3, inserted.insert(0, 1) = 1, inserted.insert(2, 1) = -2;
  SparseMatrix<double, RowMajor, long> compressed = inserted;
  SparseMatrix<float> all_zero(2, 2);
  SparseMatrix<float> no_size;
  Map<SparseMatrix<double, RowMajor, long>> sparse_map(
      3, 4, 3, compressed.outerIndexPtr(), compressed.innerIndexPtr(), compressed.valuePtr());
  Ref<SparseMatrix<double>> sparse_ref = inserted.middleCols(1, 3);
  MATRIX(inserted, "float64"), MATRIX(compressed, "float64"), MATRIX(all_zero, "float32");
  MATRIX(no_size, "float32"), MATRIX(sparse_map, "float64"), MATRIX(sparse_ref, "float64");
  SparseMatrix<float> huge(100000, 100000);
  huge.insert(99999, 1) = 5;
  auto sparse_column = inserted.col(1);

  Position position;
  Named* named = &position;
  Vector3d path[2] = {position, position};
  Body body;
  auto product = m * m;
  auto block_of_sum = (m + m).block(0, 0, 2, 2);
  auto tensor_sum = tensor + tensor;
  Matrix<long double, 2, 1> wide(1, 2);
  return corner(block) > 0 ? 0 : 1;  // break: main
}
