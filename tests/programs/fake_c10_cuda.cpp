// A stand-in for the two functions of libc10_cuda.so that give the current stream.

#include <c10/core/Stream.h>

#include "fake_cuda.h"

extern "C" FakeControls fake_controls;

namespace c10::cuda {

struct CUDAStream {
  CUstream stream() const;

  Stream wrapped;
};

CUstream CUDAStream::stream() const { return reinterpret_cast<CUstream>(wrapped.id()); }

CUDAStream getCurrentCUDAStream(DeviceIndex device) {
  return {Stream(Stream::UNSAFE, Device(DeviceType::CUDA, device),
                 reinterpret_cast<StreamId>(fake_controls.torch_stream))};
}

}  // namespace c10::cuda
