#include <boost/multi_array.hpp>
#include <numeric>
#include <string>

#include "element_oracle.h"

template <class Array>
void record_array(const char* name, const char* dtype, const Array& array) {
  record(name, dtype, Indices(array.shape(), array.shape() + array.num_dimensions()),
         [&](Indices index) {
           for (size_t axis = 0; axis < index.size(); ++axis)
             index[axis] += array.index_bases()[axis];
           return array(index);
         });
}
#define RECORD(array, dtype) record_array(#array, dtype, array)

int main() {
  using boost::extents;
  using Bounds = boost::multi_array_types::extent_range;
  using Range = boost::multi_array_types::index_range;
  boost::multi_array<float, 3> cube(extents[2][3][4]);
  boost::multi_array<int, 2> fortran(extents[2][3], boost::fortran_storage_order());
  const size_t order[] = {0, 1};
  const bool ascending[] = {false, true};
  boost::multi_array<int, 2> shifted(extents[Bounds(-1, 2)][Bounds(5, 7)],
                                     boost::general_storage_order<2>(order, ascending));
  std::iota(cube.data(), cube.data() + 24, 0.5F);
  std::iota(fortran.data(), fortran.data() + 6, 10);
  std::iota(shifted.data(), shifted.data() + 6, 20);
  boost::multi_array<double, 2> empty;
  boost::multi_array_ref<float, 2> borrowed(cube.data(), extents[4][6]);
  boost::const_multi_array_ref<float, 1> constant(cube.data() + 2, extents[3]);
  auto plane = cube[1];
  auto row = std::as_const(shifted)[-1];
  auto view = cube[boost::indices[1][Range(0, 3, 2)][Range(3, -1, -1)]];
  auto shifted_view = std::as_const(shifted)[boost::indices[Range(0, 2)][6]];
  boost::multi_array<std::string, 1> words(extents[2]);

  RECORD(cube, "float32");
  RECORD(fortran, "int32");
  RECORD(shifted, "int32");
  RECORD(empty, "float64");
  RECORD(borrowed, "float32");
  RECORD(constant, "float32");
  RECORD(plane, "float32");
  RECORD(row, "int32");
  RECORD(view, "float32");
  RECORD(shifted_view, "int32");
  return 0;  // break: main
}
