// Device tensors on the stand-in driver. Arguments: a scene, then the libraries to load.

#include <ATen/core/TensorBase.h>
#include <dlfcn.h>
#include <dlpack/dlpack.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <opencv2/core/cuda.hpp>
#include <thread>
#include <vector>

#include "fake_cuda.h"

struct __half {  // as cuda_fp16.h has it
  unsigned short bits;
};

// Another library may export a driver function's name.
extern "C" CUresult cuStreamQuery(CUstream) { std::abort(); }

FakeControls* driver;
std::atomic<long> ticks;
float* plain;
float*& d_weights = plain;  // as the manual names it

template <class T>
T* upload(const std::vector<T>& values, Memory kind = Memory::plain, int device = 0) {
  return static_cast<T*>(driver->allocate(kind, device, values.data(), values.size() * sizeof(T)));
}

at::TensorBase torch_tensor(float* data, c10::DeviceIndex device, c10::IntArrayRef shape) {
  c10::Storage storage({}, 4 * c10::multiply_integers(shape),
                       c10::DataPtr(data, {c10::kCUDA, device}));
  auto tensor = at::detail::make_tensor_base<c10::TensorImpl>(
      std::move(storage), c10::DispatchKeySet(c10::DispatchKey::CUDA),
      caffe2::TypeMeta::Make<float>());
  tensor.unsafeGetTensorImpl()->set_sizes_contiguous(shape);
  return tensor;
}

int look(const at::TensorBase& argument) {
  return static_cast<int>(argument.dim());  // break: callee
}

void overwrite() { driver->queue(nullptr, plain, 9, 1); }

const at::TensorBase& overwritten(const at::TensorBase& tensor) {
  overwrite();
  return tensor;
}

void in_driver() {
  ++ticks;  // break: driver
}

int main(int argc, char** argv) {
  const std::string scene = argv[1];
  for (int i = 2; i < argc; ++i) dlopen(argv[i], RTLD_NOW | RTLD_GLOBAL);
  driver = static_cast<FakeControls*>(dlsym(RTLD_DEFAULT, "fake_controls"));

  const std::vector<float> values{1, 2, 3, 4, 5, 6};
  plain = upload(values);
  float* pooled = upload(values, Memory::pooled, 1);
  float* managed = upload(values, Memory::managed);
  float* pinned = upload(values, Memory::pinned);
  float* orphaned = upload(values, Memory::orphaned, 2);
  __half* halves = upload<__half>({{0x3800}, {0xc000}});
  at::TensorBase x = torch_tensor(plain, 0, {2, 3});
  at::TensorBase second = torch_tensor(pooled, 1, {2, 3});
  at::TensorBase large = torch_tensor(
      static_cast<float*>(driver->allocate(Memory::plain, 0, nullptr, size_t{8} << 30)), 0,
      {32768, 65536});
  int64_t shape[] = {3, 2};
  int64_t strides[] = {1, 3};
  DLTensor exchanged{pooled, {kDLCUDA, 1}, 2, {kDLFloat, 32, 1}, shape, strides, 0};
  cv::cuda::GpuMat image(2, 1, CV_8UC3, upload<uint8_t>({10, 20, 30, 0, 40, 50, 60, 0}), 4);

  CUstream blocking = driver->create_stream(true);
  CUstream side = driver->create_stream(false);
  if (scene.find("torch") != std::string::npos) driver->torch_stream = side;
  if (scene == "late") driver->queue(nullptr, plain, 42, 20);
  if (scene == "late-blocking") driver->queue(blocking, plain, 42, 20);
  if (scene == "late-side" || scene == "late-torch") driver->queue(side, plain, 42, 20);
  if (scene == "endless") driver->queue(nullptr, plain, 42, -1);
  if (scene == "capture-blocking") driver->begin_capture(blocking);
  if (scene == "capture-side" || scene == "capture-torch") driver->begin_capture(side);
  if (std::isdigit(scene[0]) != 0) driver->fail_with(static_cast<CUresult>(std::stoi(scene)));
  if (scene == "inside") driver->call_back(in_driver);
  if (scene == "abort") std::abort();
  std::thread([&] {
    if (scene == "locked") driver->call_back([] { ++ticks, pause(); });
    for (;; ++ticks) usleep(200);
  }).detach();
  while (ticks == 0) usleep(200);

  errno = EDOM;
  look(x);  // break: look
  const char* damage = errno == EDOM ? driver->damage() : "errno has changed";
  _exit(damage == nullptr ? 0 : 1);  // break: end
}
