#include <cstdint>
#include <memory>
#include <vector>

#include "element_oracle.h"

// The types of docs/own-types.md.
namespace demo {

template <class T>
struct Matrix {
  int rows, cols;
  std::vector<T> values;
};

template <class T, int Rows, int Cols>
struct Tile {
  T cells[Rows * Cols];
};

enum class DType { f32, i64, bf16 };

struct Storage {
  void* bytes;
  bool on_gpu;
};

struct TensorImpl {
  std::shared_ptr<Storage> storage;
  DType type;
  int ndim;
  int64_t sizes[4];
  std::vector<int64_t> strides;
  size_t byte_offset;
};

struct Tensor {
  std::unique_ptr<TensorImpl> impl;
};

template <class T>
struct Field {  // with a border of one cell
  int h, w;
  void* bytes;
};

template <>
struct Field<bool> {
  std::vector<uint8_t> flags;
};

}  // namespace demo

struct Weights : demo::Matrix<float> {};
using Alias = demo::Tensor;

struct Image {
  const unsigned char* pixels;
  const short* size;
  size_t pitch;
};

enum class Order { by_row, by_column };

template <class T, Order Storage, unsigned Size = 2>
struct Square {
  T cells[Size * Size];
};

struct Node {
  virtual ~Node() = default;
  int id = 1;
};

struct Tag {
  virtual ~Tag() = default;
  long tag = 2;
};

struct Constant : Tag, Node {
  int size = 2;
  float values[3] = {7, 8, 9};
};

demo::Tensor make(void* bytes, demo::TensorImpl impl) {
  impl.storage = std::make_shared<demo::Storage>(demo::Storage{bytes, false});
  return {std::make_unique<demo::TensorImpl>(impl)};
}

struct Window {
  int low, high;
  float values[4];
} windows[] = {{0, 2, {1, 2, 3, 4}}, {0, 2, {5, 6, 7, 8}}};

int main() {
  demo::Matrix<float> matrix{2, 3, {1, 2, 3, 4, 5, 6}};
  demo::Matrix<short> shorts{1, 2, {-1, 7}};
  demo::Tile<double, 2, 3> tile{{1, 2, 3, 4, 5, 6}};
  int64_t longs[] = {0, 1, 2, 3, 4, 5, 6, 7};
  Alias tensor = make(longs, {{}, demo::DType::i64, 2, {2, 3}, {1, 2}, 16});
  record("matrix", "float32", {2, 3},
         [&](const Indices& i) { return matrix.values[(i[0] * 3) + i[1]]; });
  record("shorts", "int16", {1, 2}, [&](const Indices& i) { return shorts.values[i[1]]; });
  record("tile", "float64", {2, 3},
         [&](const Indices& i) { return tile.cells[i[0] + (i[1] * 2)]; });
  record("tensor", "int64", {2, 3}, [&](const Indices& i) { return longs[2 + i[0] + (i[1] * 2)]; });

  short padded[12] = {0, 0, 0, 0, 0, 1, 2, 0, 0, 0, 0, 0};
  demo::Field<short> field{1, 2, padded};
  demo::Field<bool> mask{{1, 0, 1}};
  record("field", "int16", {3, 4}, [&](const Indices& i) { return padded[(i[0] * 4) + i[1]]; });
  record("mask", "uint8", {3}, [&](const Indices& i) { return mask.flags[i[0]]; });

  Square<int64_t, Order::by_column> square{{1, 2, 3, 4}};
  Square<float, Order::by_row, 1> single{{5}};
  Weights weights{matrix};
  std::vector<demo::Matrix<float>> layers{matrix};
  demo::Matrix<float> too_big{2, 4, matrix.values};
  demo::Tensor moved_from;
  demo::Tensor unknown_type = make(longs, {{}, demo::DType(9)});
  demo::Tensor too_many_axes = make(longs, {{}, demo::DType::f32, 5});
  const unsigned char pixels[] = {1, 0, 2, 0, 9, 9, 3, 0, 4, 0};
  const short size[] = {2, 2};
  Constant constant;
  Node* node = &constant;
  Node& reference = constant;
  Image image{pixels, size, 6};
  return 0;  // break: main
}
