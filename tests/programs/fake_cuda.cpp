// A stand-in for libcuda.so.1 that has the real one's traps. Device addresses are reserved with no
// access, so that a debugger reads them as zeros, and every rule that a caller breaks is recorded.

#include "fake_cuda.h"

#include <sys/mman.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <list>
#include <mutex>
#include <utility>
#include <vector>

struct CUctx_st {
  int retained;
};
struct CUstream_st {
  bool blocking = false, capturing = false;
  CUdeviceptr target = 0;
  float value = 0;
  int polls_left = 0;
};

extern "C" FakeControls fake_controls;

namespace {

struct Allocation {
  Memory kind;
  int device;
  CUdeviceptr start;
  size_t size;
  char* bytes;
};

std::mutex lock;
std::vector<Allocation> allocations;
std::list<CUstream_st> streams(1);  // the legacy stream is first
CUctx_st primaries[3] = {{1}, {1}, {0}};
CUresult sticky = CUDA_SUCCESS;
int borrowed = 0;  // streams and events that were created and not destroyed
const char* broken_rule = nullptr;
thread_local std::vector<CUcontext> context_stack;
thread_local CUstreamCaptureMode capture_mode = CU_STREAM_CAPTURE_MODE_GLOBAL;

Allocation* find(CUdeviceptr address, size_t size = 1) {
  const auto found = std::ranges::find_if(allocations, [&](const Allocation& a) {
    return address >= a.start && address + size <= a.start + a.size;
  });
  return found == allocations.end() ? nullptr : &*found;
}

CUstream real(CUstream stream) {
  return stream == nullptr || stream == CU_STREAM_LEGACY ? &streams.front() : stream;
}

bool any_capture(bool only_blocking) {
  return std::ranges::any_of(
      streams, [&](const CUstream_st& s) { return s.capturing && (s.blocking || !only_blocking); });
}

CUresult end_capture(CUresult error) {
  broken_rule = "a capture was invalidated";
  return error;
}

bool advance(CUstream_st& stream) {
  if (stream.polls_left > 0 && --stream.polls_left == 0) {
    const Allocation* allocation = find(stream.target);
    std::memcpy(allocation->bytes + (stream.target - allocation->start), &stream.value,
                sizeof(float));
  }
  return stream.polls_left == 0;
}

CUresult poll(const auto& is_waited_for) {
  bool idle = true;
  for (CUstream_st& stream : streams) idle = (!is_waited_for(stream) || advance(stream)) && idle;
  return idle ? CUDA_SUCCESS : CUDA_ERROR_NOT_READY;
}

CUresult entry(const auto& work) {
  errno = ENOTTY;
  const std::lock_guard held(lock);
  ++fake_controls.calls;
  return sticky != CUDA_SUCCESS ? sticky : work();
}

CUresult in_context(const auto& work) {
  return entry([&] {
    if (context_stack.empty()) return CUDA_ERROR_INVALID_CONTEXT;
    if (any_capture(false) && capture_mode != CU_STREAM_CAPTURE_MODE_RELAXED)
      return end_capture(CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED);
    return work();
  });
}

CUresult succeed(const auto&... /*effects*/) { return CUDA_SUCCESS; }

void* allocate(Memory kind, int device, const void* contents, size_t size) {
  constexpr int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;
  char* bytes = static_cast<char*>(mmap(nullptr, size, PROT_READ | PROT_WRITE, flags, -1, 0));
  if (contents != nullptr) std::memcpy(bytes, contents, size);
  void* start =
      kind == Memory::pinned ? bytes : mmap(nullptr, size + 4096, PROT_NONE, flags, -1, 0);
  allocations.push_back({kind, device, reinterpret_cast<CUdeviceptr>(start), size, bytes});
  return start;
}

const char* damage() {
  if (!context_stack.empty()) return "a context is still pushed";
  if (capture_mode != CU_STREAM_CAPTURE_MODE_GLOBAL) return "the capture mode has changed";
  if (primaries[0].retained != 1 || primaries[1].retained != 1 || primaries[2].retained != 0)
    return "a primary context's count has changed";
  return borrowed != 0 ? "a stream or event has leaked" : broken_rule;
}

}  // namespace

extern "C" {

FakeControls fake_controls = {
    allocate,
    [](bool blocking) { return &streams.emplace_back(CUstream_st{blocking}); },
    [](CUstream stream, void* target, float value, int polls) {
      *real(stream) = {real(stream)->blocking, false, reinterpret_cast<CUdeviceptr>(target), value,
                       polls};
    },
    [](CUstream stream) { stream->capturing = true; },
    [](CUresult error) { sticky = error; },
    [](void (*work)()) {
      const std::lock_guard held(lock);
      work();
    },
    damage,
};

CUresult cuGetErrorName(CUresult error, const char** name) {
  if (error == CUDA_ERROR_ILLEGAL_ADDRESS) return succeed(*name = "CUDA_ERROR_ILLEGAL_ADDRESS");
  if (error == CUDA_ERROR_NOT_INITIALIZED) return succeed(*name = "CUDA_ERROR_NOT_INITIALIZED");
  if (error == CUDA_ERROR_DEINITIALIZED) return succeed(*name = "CUDA_ERROR_DEINITIALIZED");
  if (error == CUDA_ERROR_INVALID_VALUE) return succeed(*name = "CUDA_ERROR_INVALID_VALUE");
  *name = nullptr;
  return CUDA_ERROR_INVALID_VALUE;
}

CUresult cuPointerGetAttributes(unsigned count, CUpointer_attribute* attributes, void** answers,
                                CUdeviceptr pointer) {
  return entry([&] {
    const Allocation* a = find(pointer);
    for (unsigned i = 0; i < count; ++i) {
      const auto answer = [&](auto value) { std::memcpy(answers[i], &value, sizeof value); };
      const bool has_context =
          a != nullptr && a->kind != Memory::pooled && a->kind != Memory::orphaned;
      switch (attributes[i]) {
        case CU_POINTER_ATTRIBUTE_CONTEXT:
          answer(has_context ? &primaries[a->device] : nullptr);
          break;
        case CU_POINTER_ATTRIBUTE_MEMORY_TYPE:
          answer(a == nullptr ? 0 : (a->kind == Memory::pinned ? 1 : 2));
          break;
        case CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL:
          answer(a == nullptr ? CU_DEVICE_INVALID : a->device);
          break;
        case CU_POINTER_ATTRIBUTE_RANGE_START_ADDR:
          answer(a == nullptr ? 0 : a->start);
          break;
        case CU_POINTER_ATTRIBUTE_RANGE_SIZE:
          answer(a == nullptr ? 0 : a->size);
          break;
        default:
          return CUDA_ERROR_INVALID_VALUE;
      }
    }
    return CUDA_SUCCESS;
  });
}

CUresult cuThreadExchangeStreamCaptureMode(CUstreamCaptureMode* mode) {
  return succeed(*mode = std::exchange(capture_mode, *mode));
}
CUresult cuDeviceGet(CUdevice* device, int ordinal) {
  return entry([&] { return succeed(*device = ordinal); });
}
CUresult cuDevicePrimaryCtxGetState(CUdevice device, unsigned* flags, int* active) {
  return entry([&] { return succeed(*flags = 0, *active = primaries[device].retained > 0); });
}
CUresult cuDevicePrimaryCtxRetain(CUcontext* context, CUdevice device) {
  return entry([&] {
    if (primaries[device].retained++ == 0) broken_rule = "a context was created";
    return succeed(*context = &primaries[device]);
  });
}
CUresult cuDevicePrimaryCtxRelease(CUdevice device) {
  return entry([&] { return succeed(--primaries[device].retained); });
}
CUresult cuCtxPushCurrent(CUcontext context) {
  return entry([&] { return succeed(context_stack.emplace_back(context)); });
}
CUresult cuCtxPopCurrent(CUcontext* context) {
  return in_context([&] {
    *context = context_stack.back();
    context_stack.pop_back();
    return CUDA_SUCCESS;
  });
}

CUresult cuStreamIsCapturing(CUstream stream, CUstreamCaptureStatus* status) {
  return in_context([&] {
    if (real(stream) == &streams.front() && any_capture(true))
      return CUDA_ERROR_STREAM_CAPTURE_IMPLICIT;
    return succeed(*status = real(stream)->capturing ? CU_STREAM_CAPTURE_STATUS_ACTIVE
                                                     : CU_STREAM_CAPTURE_STATUS_NONE);
  });
}
CUresult cuStreamQuery(CUstream stream) {
  return in_context([&] {
    const bool legacy = real(stream) == &streams.front();
    if (real(stream)->capturing) return end_capture(CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED);
    if (legacy && any_capture(true)) return end_capture(CUDA_ERROR_STREAM_CAPTURE_IMPLICIT);
    return poll([&](const CUstream_st& other) {
      return &other == real(stream) || (legacy && other.blocking);
    });
  });
}
CUresult cuStreamCreate(CUstream* stream, unsigned flags) {
  return in_context([&] {
    return succeed(++borrowed,
                   *stream = fake_controls.create_stream(flags != CU_STREAM_NON_BLOCKING));
  });
}
CUresult cuStreamDestroy(CUstream /*stream*/) {
  return in_context([] { return succeed(--borrowed); });
}

CUresult cuMemcpyAsync(CUdeviceptr to, CUdeviceptr from, size_t size, CUstream stream) {
  return in_context([&] {
    const Allocation* source = find(from, size);
    if (source == nullptr || context_stack.back() != &primaries[source->device])
      return CUDA_ERROR_INVALID_VALUE;
    if (real(stream)->blocking || real(stream) == &streams.front())
      broken_rule = "a copy could have blocked";
    return succeed(
        fake_controls.bytes_copied += size,
        std::memcpy(reinterpret_cast<void*>(to), source->bytes + (from - source->start), size));
  });
}

CUresult cuEventCreate(CUevent* event, unsigned /*flags*/) {
  return in_context([&] { return succeed(++borrowed, *event = nullptr); });
}
CUresult cuEventDestroy(CUevent /*event*/) {
  return in_context([] { return succeed(--borrowed); });
}
CUresult cuEventQuery(CUevent /*event*/) {
  return in_context([] { return poll([](const CUstream_st&) { return true; }); });
}
#ifndef BEFORE_CUDA_12_5
CUresult cuCtxRecordEvent(CUcontext /*context*/, CUevent /*event*/) {
  return in_context([] {
    return any_capture(false) ? end_capture(CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED) : CUDA_SUCCESS;
  });
}
#endif

// The names without _v2 are an old interface, which must not be used.
#define POISON(name)                \
  void old_##name() __asm__(#name); \
  void old_##name() { std::abort(); }
POISON(cuCtxPushCurrent)
POISON(cuCtxPopCurrent)
POISON(cuDevicePrimaryCtxRelease)
POISON(cuStreamDestroy)
POISON(cuEventDestroy)
POISON(cuMemcpyDtoH)

}  // extern "C"
