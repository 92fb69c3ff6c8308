#include <numeric>

#ifdef CUDA_STD
#include <cuda/std/array>
#include <cuda/std/mdspan>
namespace md = cuda::std;
#else
#include <array>
#include <mdspan>
namespace md = std;
#endif

#include "element_oracle.h"

template <class Span>
void record_span(const char* name, const Span& span) {
  Indices shape;
  for (size_t axis = 0; axis < span.rank(); ++axis) shape.push_back(span.extent(axis));
  record(name, "float32", shape, [&](const Indices& i) {
    md::array<long, Span::rank()> index{};
    for (size_t axis = 0; axis < i.size(); ++axis) index[axis] = i[axis];
    return span[index];
  });
}

#define RECORD(span) record_span(#span, span)

struct Doubling : md::default_accessor<float> {
  using reference = float;
  float access(float* data, size_t i) const { return 2 * data[i]; }
};

int main() {
  float data[64];
  std::iota(data, data + 64, 0.0F);
  using Grid = md::dextents<int, 2>;
  using Fixed = md::extents<size_t, 2, 3>;
  md::mdspan<float, Grid> right(data, 2, 3);
  md::mdspan<const float, md::dextents<size_t, 3>, md::layout_left> left(data, 2, 3, 2);
  md::mdspan<float, Fixed> fixed(data + 1);
  md::mdspan<float, md::extents<short, 2, md::dynamic_extent, 2>> mixed(data, 3);
  md::mdspan<float, Grid, md::layout_stride> strided(data, {Grid(3, 2), md::array<int, 2>{2, 10}});
  md::mdspan<float, Fixed, md::layout_stride> fixed_strided(data,
                                                            {Fixed(), md::array<int, 2>{9, 2}});
  md::mdspan<float, md::extents<int>> scalar(data + 5);
  RECORD(right), RECORD(left), RECORD(fixed), RECORD(mixed);
  RECORD(strided), RECORD(fixed_strided), RECORD(scalar);

  md::mdspan<float, Grid, md::layout_right, Doubling> doubled(data, 2, 3);
  return 0;  // break: main
}
