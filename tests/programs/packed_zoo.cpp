// Elements of under 8 bits in DLPack's tensors and in plain bytes. The oracle for the floats is the
// conversions of CUDA's headers.

#include <cuda_fp4.h>
#include <cuda_fp8.h>
#include <dlpack/dlpack.h>

#include <cstdint>

#include "element_oracle.h"

namespace {

uint8_t bytes[4][8];

float float4_at(long index) {
  __nv_fp4x2_e2m1 pair;
  pair.__x = bytes[index / 16][index / 2 % 8];
  return index % 2 == 0 ? float2(pair).x : float2(pair).y;
}

float scale_of(uint8_t bits) {
  __nv_fp8_e8m0 scale;
  scale.__x = bits;
  return float(scale);
}

/// This is the rule in DLPack's header.
int uint4_at(long index) { return bytes[index / 16][index / 2 % 8] >> (4 * (index % 2)) & 15; }

}  // namespace

int main() {
  for (int i = 0; i < 32; ++i) bytes[i / 8][i % 8] = 0x10 + (0x25 * i);
  uint8_t scales[4] = {120, 127, 130, 0};
  int64_t shape[] = {3, 5}, strides[] = {1, 3};
  DLTensor floats{bytes, {kDLCPU, 0}, 2, {kDLFloat4_e2m1fn, 4, 1}, shape, nullptr, 1};
  DLTensor pairs{bytes, {kDLCPU, 0}, 2, {kDLFloat4_e2m1fn, 4, 2}, shape, strides, 0};
  DLTensor naturals{bytes, {kDLCPU, 0}, 2, {kDLUInt, 4, 1}, shape, strides, 0};
  DLTensor integers{bytes, {kDLCPU, 0}, 2, {kDLInt, 4, 1}, shape, nullptr, 0};
  DLManagedTensorVersioned padded{
      {1, 3}, nullptr, nullptr, DLPACK_FLAG_BITMASK_IS_SUBBYTE_TYPE_PADDED, floats};
  record("floats", "float4_e2m1fn", {3, 5},
         [](const Indices& i) { return float4_at(2 + (5 * i[0]) + i[1]); });
  record("pairs", "float4_e2m1fn", {3, 5, 2},
         [](const Indices& i) { return float4_at((2 * i[0]) + (6 * i[1]) + i[2]); });
  record("naturals", "uint4", {3, 5}, [](const Indices& i) { return uint4_at(i[0] + (3 * i[1])); });
  record("integers", "int4", {3, 5},
         [](const Indices& i) { return (uint4_at((5 * i[0]) + i[1]) ^ 8) - 8; });
  record("bytes[1:, 2:4].view(e2m1)", "float4_e2m1fn", {3, 4},
         [](const Indices& i) { return float4_at(20 + (16 * i[0]) + i[1]); });
  record("bytes.view(e2m1) * scales.view(e8m0)[:, None]", "float64", {4, 16},
         [&](const Indices& i) {
           return double{float4_at((16 * i[0]) + i[1])} * scale_of(scales[i[0]]);
         });
  return 0;  // break: main
}
