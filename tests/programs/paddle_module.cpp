// An extension module that stops with Paddle's tensors in each form that C++ holds them in.

#include <paddle/phi/api/include/tensor.h>
#include <paddle/phi/core/dense_tensor.h>
#include <paddle/utils/pybind.h>
#include <pybind11/stl.h>

#include <cstdlib>
#include <memory>
#include <vector>

// In 2.6 the library's DenseTensor is larger than its header says.
template <class... Arguments>
std::shared_ptr<phi::DenseTensor> make_dense(const Arguments&... arguments) {
  auto* tensor = new (std::malloc(4096)) phi::DenseTensor(arguments...);
  return {tensor, [](phi::DenseTensor*) {}};
}

void stop(const pybind11::object& object, const std::vector<paddle::Tensor>& tensors) {
  const auto x = object.cast<paddle::Tensor>();
  const auto* dense = static_cast<phi::DenseTensor*>(x.impl().get());
  const paddle::Tensor undefined;
  const paddle::Tensor unset(make_dense());

  float numbers[] = {1, 2};
  const auto in = [&](const phi::Place& place) {
    const phi::DenseTensorMeta meta(phi::DataType::FLOAT32, common::make_ddim({2}));
    const auto holder = std::make_shared<phi::Allocation>(numbers, sizeof numbers, place);
    return paddle::Tensor(make_dense(holder, meta));
  };
  const auto on_gpu = in(phi::Place(phi::AllocationType::GPU, 1));
  const auto on_xpu = in(phi::Place(phi::AllocationType::XPU, 2));
  const auto pinned = in(phi::Place(phi::AllocationType::GPUPINNED));
  numbers[0] = 0;  // break: main
}

PYBIND11_MODULE(paddle_module, module) { module.def("stop", stop); }
