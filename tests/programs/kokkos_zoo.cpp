#include <Sacado_ConfigDefs.h>
// These parts of Sacado would need MPI and more libraries.
#undef HAVE_MPI
#undef HAVE_SACADO_TEUCHOSCOMM
#undef HAVE_SACADO_TEUCHOSCORE
#undef HAVE_SACADO_TEUCHOSKOKKOSCOMM
#undef HAVE_SACADO_TEUCHOSNUMERICS

#include <Kokkos_Core.hpp>
#include <Kokkos_DynRankView.hpp>
#include <Kokkos_OffsetView.hpp>
#include <Sacado.hpp>
#include <numeric>

#include "element_oracle.h"

template <class View>
void record_view(const char* name, const View& view) {
  Indices shape;
  for (unsigned axis = 0; axis < View::rank; ++axis) shape.push_back(view.extent(axis));
  record(name, "float64", shape, [&](Indices i) {
    i.resize(3);
    return view.access(i[0], i[1], i[2]);
  });
}

#define RECORD(view) record_view(#view, view)

int main() {
  const Kokkos::ScopeGuard kokkos(Kokkos::InitArguments{});
  Kokkos::View<double***, Kokkos::LayoutRight> right("right", 3, 4, 2);
  Kokkos::View<double***, Kokkos::LayoutLeft> left("left", 4, 3, 2);
  std::iota(right.data(), right.data() + 24, 0.0);
  std::iota(left.data(), left.data() + 24, 100.0);
  Kokkos::View<const double* [3]> mixed(right.data(), 2);
  Kokkos::View<double[2][3], Kokkos::LayoutLeft> fixed(left.data());
  Kokkos::View<double> scalar(left.data() + 1);
  Kokkos::View<double*> empty;
  const std::pair<int, int> middle(1, 3);
  auto padded_right = Kokkos::subview(right, Kokkos::ALL, 1, Kokkos::ALL);
  auto padded_left = Kokkos::subview(left, middle, Kokkos::ALL, 1);
  auto strided = Kokkos::subview(right, middle, middle, 1);
  RECORD(right), RECORD(left), RECORD(mixed), RECORD(fixed), RECORD(scalar), RECORD(empty);
  RECORD(padded_right), RECORD(padded_left), RECORD(strided);
  Kokkos::DynRankView<double, Kokkos::LayoutRight> ranked(right.data(), 2, 3);
  record("ranked", "float64", {2, 3}, [&](const Indices& i) { return ranked(i[0], i[1]); });
  Kokkos::Experimental::OffsetView<double*> shifted(Kokkos::View<double*>(left.data(), 6), {-2});
  record("shifted", "float64", {6}, [&](const Indices& i) { return shifted(i[0] - 2); });
  Kokkos::View<Sacado::Fad::DFad<double>**, Kokkos::LayoutRight> dual("dual", 2, 3, 3);
  return 0;  // break: main
}
