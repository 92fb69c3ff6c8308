#include <array>
#include <numeric>
#include <vector>

#if __has_include(<xtensor/containers/xarray.hpp>)
#include <xtensor/containers/xadapt.hpp>
#include <xtensor/containers/xarray.hpp>
#include <xtensor/containers/xfixed.hpp>
#include <xtensor/misc/xmanipulation.hpp>
#include <xtensor/views/xview.hpp>
#else
#include <xtensor/xadapt.hpp>
#include <xtensor/xarray.hpp>
#include <xtensor/xfixed.hpp>
#include <xtensor/xmanipulation.hpp>
#include <xtensor/xview.hpp>
#endif

#include "element_oracle.h"

#define RECORD(t, dtype)                                         \
  record(#t, dtype, Indices(t.shape().begin(), t.shape().end()), \
         [&](const Indices& i) { return t.element(i.begin(), i.end()); })

int main() {
  constexpr auto by_columns = xt::layout_type::column_major;
  xt::xarray<double> array = xt::xarray<double>::from_shape({2, 3, 4});
  std::iota(array.begin(), array.end(), 0.0);
  xt::xarray<double> scalar = 2.5;
  xt::xarray<double> deep = xt::xarray<double>::from_shape({1, 2, 1, 2, 1, 2});
  std::iota(deep.begin(), deep.end(), 0.0);
  xt::xtensor<int, 2, by_columns> tensor{{1, 2, 3}, {4, 5, 6}};
  xt::xtensor<int, 2> empty;
  xt::xtensor_fixed<float, xt::xshape<2, 3>> fixed{{1, 2, 3}, {4, 5, 6}};
  xt::xtensor_fixed<float, xt::xshape<2, 2>, by_columns> fixed_columns{{1, 2}, {3, 4}};
  RECORD(array, "float64"), RECORD(scalar, "float64"), RECORD(deep, "float64");
  RECORD(tensor, "int32"), RECORD(empty, "int32");
  RECORD(fixed, "float32"), RECORD(fixed_columns, "float32");

  std::vector<float> numbers{1, 2, 3, 4, 5, 6};
  float* pointer = new float[4]{7, 8, 9, 10};
  auto of_vector = xt::adapt(numbers, std::vector<size_t>{3, 2});
  auto of_pointer = xt::adapt(numbers.data(), 6, xt::no_ownership(), std::array<size_t, 2>{2, 3});
  auto owner = xt::adapt(pointer, 4, xt::acquire_ownership(), std::array<size_t, 2>{2, 2});
  RECORD(of_vector, "float32"), RECORD(of_pointer, "float32"), RECORD(owner, "float32");

  auto plane = xt::view(array, 1);
  auto stepped = xt::view(array, xt::all(), -1, xt::range(3, 0, -2));
  auto with_new_axis = xt::view(tensor, xt::range(1, 2), xt::newaxis(), xt::range(1, 3));
  auto view_of_view = xt::view(plane, xt::range(1, 3), 2);
  auto of_fixed = xt::view(fixed, xt::all(), 1);
  auto transposed = xt::transpose(array);
  auto strided = xt::strided_view(array, {1, xt::range(0, 3, 2), xt::all()});
  RECORD(plane, "float64"), RECORD(stepped, "float64"), RECORD(with_new_axis, "int32");
  RECORD(view_of_view, "float64"), RECORD(of_fixed, "float32");
  RECORD(transposed, "float64"), RECORD(strided, "float64");

  const xt::xexpression<decltype(tensor)>& generic = tensor;
  auto sum = array + array;
  auto view_of_sum = xt::view(sum, 0);
  auto picked = xt::view(array, xt::keep(1, 0));
  return 0;  // break: main
}
