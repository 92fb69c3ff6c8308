#include <cutlass/layout/matrix.h>
#include <cutlass/layout/tensor.h>
#include <cutlass/numeric_types.h>
#include <cutlass/tensor_view.h>

#include <cute/tensor.hpp>
#include <numeric>

#include "element_oracle.h"

using namespace cute;

template <class T, size_t... Mode>
void record_tensor(const char* name, const char* dtype, const T& t, std::index_sequence<Mode...>) {
  record(name, dtype, {long(size<Mode>(t))...},
         [&](const Indices& i) { return static_cast<float>(t(int(i[Mode])...)); });
}
#define RECORD(t, dtype) record_tensor(#t, dtype, t, std::make_index_sequence<decltype(t)::rank>())

template <class View>
void record_view(const char* name, const View& view) {
  Indices shape;
  for (int axis = 0; axis < View::kRank; ++axis) shape.push_back(view.extent(axis));
  record(name, "float32", shape, [&](const Indices& index) {
    typename View::TensorCoord coordinate;
    for (int axis = 0; axis < View::kRank; ++axis) coordinate[axis] = index[axis];
    return view.at(coordinate);
  });
}

int main() {
  float data[256];
  std::iota(data, data + 256, 0.5F);
  cutlass::half_t halves[6];
  cutlass::bfloat16_t brains[6];
  cutlass::float_e4m3_t eighths[6];
  for (int i = 0; i < 6; ++i) {
    halves[i] = cutlass::half_t(i * 0.5F);
    brains[i] = cutlass::bfloat16_t(i * -1.5F);
    eighths[i] = cutlass::float_e4m3_t(i * 0.25F);
  }
  const cutlass::half_t* pointer = halves;

  auto line = make_tensor(&data[3], 5);
  auto dynamic = make_tensor(pointer, make_shape(2, 3));
  auto fixed = make_tensor(make_gmem_ptr(&brains[0]), Shape<_2, _3>{}, LayoutRight{});
  auto small = make_tensor(make_smem_ptr(&eighths[0]), make_shape(_3{}, 2));
  auto owner = make_tensor<cutlass::half_t>(Shape<_2, _3>{});
  for (int i = 0; i < 6; ++i) owner(i) = dynamic(5 - i);
  auto reversed = make_tensor(&data[20], make_shape(3, _2{}), make_stride(-4L, _0{}));
  auto merged = make_tensor(&data[0], make_shape(make_shape(2, _3{}), 4));
  auto nested =
      make_tensor(&data[0], make_shape(make_shape(_2{}, 3), make_shape(2, Shape<_2, _2>{})),
                  make_stride(make_stride(50, _1{}), make_stride(_3{}, make_stride(100, 7))));
  auto slice = nested(3, _);
  auto tile =
      local_tile(make_tensor(&data[0], make_shape(8, 8)), Shape<_2, _4>{}, make_coord(1, 1));
  auto swizzled = make_tensor(
      &data[0], composition(Swizzle<2, 1, 2>{}, Layout<Shape<_4, _8>, Stride<_8, _1>>{}));
  auto shifted = make_tensor(
      &data[0], make_composed_layout(Swizzle<2, 0, -3>{}, 5, make_layout(make_shape(3, 4))));
  auto coordinates = make_identity_tensor(make_shape(2, 3));
  auto nibbles = make_tensor<cutlass::int4b_t>(Shape<_8>{});

  namespace layout = cutlass::layout;
  cutlass::TensorView<float, layout::RowMajor> by_rows(data, layout::RowMajor(5), {2, 3});
  cutlass::TensorView<const float, layout::ColumnMajor> by_columns(data, 4, {2, 3});
  cutlass::TensorView<float, layout::TensorNHWC> nhwc(data, {5, 20, 70}, {2, 3, 2, 4});
  cutlass::TensorView<float, layout::TensorNCHW> nchw(
      data, layout::TensorNCHW::packed({2, 3, 2, 4}), {2, 3, 2, 4});
  cutlass::TensorView<float, layout::TensorNDHWC> ndhwc(data, {3, 7, 30, 100}, {2, 3, 4, 2, 2});
  cutlass::TensorView<float, layout::RowMajorInterleaved<2>> interleaved(data, 8, {4, 4});

  RECORD(line, "float32");
  RECORD(dynamic, "float16");
  RECORD(fixed, "bfloat16");
  RECORD(small, "float8_e4m3fn");
  RECORD(owner, "float16");
  RECORD(reversed, "float32");
  RECORD(merged, "float32");
  RECORD(nested, "float32");
  RECORD(slice, "float32");
  RECORD(tile, "float32");
  RECORD(swizzled, "float32");
  RECORD(shifted, "float32");
  record_view("by_rows", by_rows);
  record_view("by_columns", by_columns);
  record_view("nhwc", nhwc);
  record_view("nchw", nchw);
  record_view("ndhwc", ndhwc);
  return 0;  // break: main
}
