// Each kind of CUDA memory and of pending work, on a real GPU. The first argument picks a scene.

#include <cuda.h>
#include <cuda_fp16.h>
#include <thrust/device_vector.h>

#include <atomic>
#include <cerrno>
#include <cstdlib>
#include <cuda/std/chrono>
#include <string>
#include <thread>

constexpr size_t large_count = size_t{2} << 30;  // 8 GB of floats

std::atomic<long> ticks;

__global__ void count_from(float* data, size_t count, float first) {
  for (size_t i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x) {
    data[i] = first + static_cast<float>(i % 1000);
  }
}

__global__ void write_late(float* data, float value, int milliseconds,
                           const volatile int* release) {
  const auto end =
      cuda::std::chrono::system_clock::now() + cuda::std::chrono::milliseconds(milliseconds);
  while (cuda::std::chrono::system_clock::now() < end && *release == 0) __nanosleep(100'000);
  *data = value;
}

__global__ void inspect(const float* input, const __half* halves) {
  __shared__ float tile[2][2];
  tile[threadIdx.x / 2][threadIdx.x % 2] = 10 * input[threadIdx.x];
  float own[2] = {input[1], __half2float(halves[0])};
  __syncthreads();
  const float* row = tile[1];
  tile[0][0] = row[0] + own[0] + own[1];  // break: kernel
}

float* counted(size_t count, float first) {
  float* data = nullptr;
  cudaMalloc(&data, count * sizeof(float));
  count_from<<<1024, 256>>>(data, count, first);
  return data;
}

float first_of(const float* data) {
  float value = 0;
  cudaMemcpy(&value, data, sizeof value, cudaMemcpyDefault);
  return value;
}

int main(int, char** argv) {
  const std::string scene = argv[1];
  float* plain = counted(6, 1);
  float *pooled, *managed, *pinned;
  cudaMallocAsync(&pooled, 6 * sizeof(float), nullptr);
  cudaMallocManaged(&managed, 6 * sizeof(float));
  cudaMallocHost(&pinned, 6 * sizeof(float));
  for (float* data : {pooled, managed, pinned}) count_from<<<1, 32>>>(data, 6, 1);
  const __half host_halves[] = {0.5F, -2.F};
  __half* halves = nullptr;
  cudaMalloc(&halves, sizeof host_halves);
  cudaMemcpy(halves, host_halves, sizeof host_halves, cudaMemcpyDefault);
  thrust::device_vector<int> vector(3, 7);
  float* large = scene == "large" ? counted(large_count, 0) : nullptr;
  float* freed = counted(size_t{16} << 20, 0);
  int* release = nullptr;
  cudaMallocHost(&release, sizeof(int));
  *release = 0;
  cudaStream_t blocking, side;
  cudaStreamCreate(&blocking);
  cudaStreamCreateWithFlags(&side, cudaStreamNonBlocking);
  write_late<<<1, 1>>>(plain, 1, 0, release);  // loads the kernel
  cudaDeviceSynchronize();
  cudaFree(freed);
  std::thread([] {
    for (;; ++ticks) std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }).detach();

  for (int turn = 0; scene == "large";) {
    ++turn;  // break: turn
  }
  constexpr int forever = 120'000;
  if (scene == "late") write_late<<<1, 1>>>(plain, 42, 1200, release);
  if (scene == "late-blocking") write_late<<<1, 1, 0, blocking>>>(plain, 42, 1200, release);
  if (scene == "late-side") write_late<<<1, 1, 0, side>>>(plain, 42, 1200, release);
  if (scene == "endless") write_late<<<1, 1>>>(plain, 42, forever, release);
  if (scene == "endless-side") write_late<<<1, 1, 0, side>>>(plain, 42, forever, release);
  if (scene.starts_with("endless")) std::this_thread::sleep_for(std::chrono::milliseconds(100));
  if (scene == "kernel") inspect<<<1, 4>>>(plain, halves);
  if (scene == "sticky") count_from<<<1, 1>>>(nullptr, 1, 0);
  if (scene == "kernel" || scene == "sticky") cudaDeviceSynchronize();
  if (scene == "abort") std::abort();
  cudaStream_t captured =
      scene == "capture" ? side : (scene == "capture-blocking" ? blocking : nullptr);
  if (captured != nullptr) {
    cudaStreamBeginCapture(captured, cudaStreamCaptureModeGlobal);
    write_late<<<1, 1, 0, captured>>>(plain, 42, 0, release);
  }

  CUcontext before = nullptr, after = nullptr;
  cuCtxGetCurrent(&before);
  cudaSetDevice(1000);  // leaves an error for the program to find later
  errno = EDOM;
  *release = 1;  // break: look
  bool intact = errno == EDOM && cudaGetLastError() == cudaErrorInvalidDevice;
  cudaStreamCaptureMode mode = cudaStreamCaptureModeGlobal;
  cudaThreadExchangeStreamCaptureMode(&mode);
  cuCtxGetCurrent(&after);
  intact = intact && after == before && mode == cudaStreamCaptureModeGlobal;
  if (captured != nullptr) {
    cudaGraph_t graph = nullptr;
    cudaGraphExec_t runnable = nullptr;
    intact = intact && cudaStreamEndCapture(captured, &graph) == cudaSuccess &&
             cudaGraphInstantiate(&runnable, graph) == cudaSuccess &&
             cudaGraphLaunch(runnable, nullptr) == cudaSuccess && first_of(plain) == 42;
  }
  intact = intact && cudaDeviceSynchronize() == cudaSuccess;
  std::_Exit(intact ? 0 : 1);  // break: end
}
