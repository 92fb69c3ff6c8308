// DLPack's structures, filled in with the real header's names.

#include <dlpack/dlpack.h>

#include <cstdint>
#include <vector>

int main() {
  float numbers[] = {0, 1, 2, 3, 4, 5, 6};
  int64_t shape[] = {2, 3};
  int64_t strides[] = {1, 2};
  DLTensor compact{numbers, {kDLCPU, 0}, 2, {kDLFloat, 32, 1}, shape, nullptr, 0};
  DLTensor strided{numbers, {kDLCUDAHost, 0}, 2, {kDLFloat, 32, 1}, shape, strides, sizeof(float)};
  DLTensor scalar{&numbers[5], {kDLROCMHost, 0}, 0, {kDLFloat, 32, 1}, nullptr, nullptr, 0};
  DLManagedTensor managed{strided, nullptr, nullptr};
  DLManagedTensor* pointer = &managed;

  std::vector<DLDataType> types{{kDLInt, 8, 1},      {kDLInt, 16, 1},     {kDLInt, 32, 1},
                                {kDLInt, 64, 1},     {kDLUInt, 8, 1},     {kDLUInt, 16, 1},
                                {kDLUInt, 32, 1},    {kDLUInt, 64, 1},    {kDLFloat, 16, 1},
                                {kDLFloat, 32, 1},   {kDLFloat, 64, 1},   {kDLBfloat, 16, 1},
                                {kDLComplex, 32, 1}, {kDLComplex, 64, 1}, {kDLComplex, 128, 1}};
#ifdef DLPACK_MAJOR_VERSION
  DLManagedTensorVersioned versioned{
      {DLPACK_MAJOR_VERSION, DLPACK_MINOR_VERSION}, nullptr, nullptr, 0, strided};
  DLManagedTensorVersioned future = versioned;
  future.version.major = 2;
  for (const uint8_t code : {kDLBool, kDLFloat8_e4m3fn, kDLFloat8_e4m3fnuz, kDLFloat8_e5m2,
                             kDLFloat8_e5m2fnuz, kDLFloat8_e8m0fnu})
    types.push_back({code, 8, 1});
#endif
  std::vector<DLTensor> dtypes;
  for (const DLDataType type : types) dtypes.push_back({numbers, {kDLCPU, 0}, 0, type});
  std::vector<DLTensor> devices;
  for (const DLDeviceType type : {kDLCUDA, kDLCUDAManaged, kDLROCM, kDLVulkan})
    devices.push_back({numbers, {type, 1}, 0, compact.dtype});

  DLTensor lanes{numbers, {kDLCPU, 0}, 0, {kDLFloat, 32, 4}};
  DLTensor negative{numbers, {kDLCPU, 0}, -1, compact.dtype};
  return 0;  // break: main
}
