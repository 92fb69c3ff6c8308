// An extension module that stops with Paddle's tensors in each form that C++ holds them in.

#include <paddle/phi/api/include/tensor.h>
#include <paddle/phi/core/dense_tensor.h>
#include <paddle/utils/pybind.h>
#include <pybind11/stl.h>

#include <memory>
#include <vector>

void stop(const pybind11::object& object, const std::vector<paddle::Tensor>& tensors) {
  const auto x = object.cast<paddle::Tensor>();
  const auto* dense = static_cast<phi::DenseTensor*>(x.impl().get());
  const paddle::Tensor undefined;
  const phi::DenseTensor unset;

  float numbers[] = {1, 2};
  const auto in = [&](const phi::Place& place) {
    const phi::DenseTensorMeta meta(phi::DataType::FLOAT32, common::make_ddim({2}));
    const auto holder = std::make_shared<phi::Allocation>(numbers, sizeof numbers, place);
    return paddle::Tensor(std::make_shared<phi::DenseTensor>(holder, meta));
  };
  const auto on_gpu = in(phi::Place(phi::AllocationType::GPU, 1));
  const auto on_xpu = in(phi::Place(phi::AllocationType::XPU, 2));
  const auto pinned = in(phi::Place(phi::AllocationType::GPUPINNED));
  numbers[0] = 0;  // break: main
}

PYBIND11_MODULE(paddle_module, module) { module.def("stop", stop); }
