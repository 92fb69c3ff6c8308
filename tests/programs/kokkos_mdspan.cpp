#include <numeric>

#include "kokkos_stand_in.h"

using namespace Kokkos;
using Plain = default_accessor<int>;
using Counted = Impl::ReferenceCountedAccessor<int, HostSpace, Plain>;
using Right = Experimental::layout_right_padded<dynamic_extent>;
using Left = Experimental::layout_left_padded<dynamic_extent>;
using Grid = extents<size_t, dynamic_extent, dynamic_extent>;

struct Interleaved : Plain {};

int main() {
  int data[32];
  std::iota(data, data + 32, 0);
  View<int, Grid, Right, Counted> right{{{1, data}, {{4}, {{2, 3}}}}};
  View<int, extents<size_t, dynamic_extent, 3>, Left, Plain> left{{data, {{5}, {{2}}}}};
  View<int, Grid, layout_stride, Counted> strided{{{1, data + 1}, {{{2, 2}}, {10, 2}}}};
  View<int, extents<size_t, dynamic_extent>, Right, Counted> line{{{1, data}, {{}, {{3}}}}};
  View<int, Grid, Right, Interleaved> dual{{data, {{3}, {{2, 3}}}}};
  return 0;  // break: main
}
