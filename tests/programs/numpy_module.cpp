// An extension module that stops with NumPy arrays in each form that C++ holds them in.

#define NPY_NO_DEPRECATED_API NPY_1_7_API_VERSION
#include <numpy/ndarraytypes.h>
#include <pybind11/numpy.h>

#include <vector>

void stop(const pybind11::array_t<float>& typed, const pybind11::list& list) {
  const pybind11::array array = typed;
  const pybind11::object object = typed;
  auto* raw = reinterpret_cast<PyArrayObject*>(typed.ptr());
  auto* fields = reinterpret_cast<PyArrayObject_fields*>(raw);
  PyObject* any = typed.ptr();
  auto* not_an_array = reinterpret_cast<PyArrayObject*>(list.ptr());
  std::vector<PyObject*> objects;
  for (const auto item : list) objects.push_back(item.ptr());
  objects.clear();  // break: main
}

PYBIND11_MODULE(numpy_module, module) { module.def("stop", stop); }
