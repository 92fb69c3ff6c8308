// These structures mirror libtorch's own. The debugger reads them from outside, and the agent from
// inside the program.
//
// at::Tensor    { TensorImpl* impl; }
// TensorImpl    { vptr; counts; TorchMembers; ...; TorchGeometry; }
// StorageImpl   { vptr; counts; TorchStorage; }
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <string_view>

namespace tensorpeek {

/// Mirrors the members of a TensorImpl that follow its reference counts. Each is an address.
struct TorchMembers {
  uint64_t storage, autograd, extra, version;
};

/// Mirrors a TensorImpl from `sizes_and_strides_` to its end.
struct TorchGeometry {
  static constexpr int inline_rank = 5;

  int64_t rank;
  /// Above `inline_rank`, `sizes[0]` is the address of an array of the sizes and then the strides.
  std::array<int64_t, inline_rank> sizes;
  std::array<int64_t, inline_rank> strides;
  int64_t storage_offset, numel;
  uint16_t dtype;
  std::array<uint8_t, 3> device;  // an optional<Device>
  std::array<uint8_t, 3> flags;
  uint64_t keys;

  /// Whether the sizes are custom or symbolic, so that `sizes` means nothing.
  bool computes_sizes() const { return (flags[1] & 0b11000) != 0; }
};

/// Mirrors the members of a StorageImpl that follow its reference counts.
struct TorchStorage {
  uint64_t data;
  std::array<uint64_t, 2> owner;  // a unique_ptr: its pointer and deleter, in either order
  int8_t device_type, device_index;
  int64_t bytes;

  /// Returns false for borrowed memory, as in a tensor from `from_blob`.
  bool owns_data() const { return owner[0] == data || owner[1] == data; }
};

/// What differs between releases. `calibration.cpp` measures it.
struct TorchLayout {
  uint64_t undefined;    // the address of the TensorImpl that all undefined tensors share
  int64_t first_member;  // its offset in a reference-counted object, after the counts
  int64_t geometry;      // the offset of the TorchGeometry in a TensorImpl
  int view_key;          // the bit of dispatch key ADInplaceOrView; the lazy keys are just below it
  int dtype_count;

  bool is_conjugated(uint64_t keys) const { return (keys >> (view_key - 3) & 1) != 0; }
  bool is_negated(uint64_t keys) const { return (keys >> (view_key - 2) & 1) != 0; }
  bool is_zero(uint64_t keys) const { return (keys >> (view_key - 1) & 1) != 0; }

  /// Counts the keys below the lazy ones. They should be a backend and one of Dense, Sparse and
  /// Quantized. Up to 2.1, a compressed sparse tensor has one key for both. A named tensor has an
  /// extra, harmless key, which is not counted.
  int low_key_count(uint64_t keys, const TorchMembers& members) const {
    const int lowest_harmless_key = view_key - 3 - (members.extra != 0 ? 1 : 0);
    return std::popcount(keys & ((uint64_t{1} << lowest_harmless_key) - 1));
  }

  /// Returns the type and index of the device of a tensor that has no storage. The member is a
  /// c10::optional (flag first) in releases with 64-bit counts, and a std::optional in later ones.
  std::array<int8_t, 2> own_device(const TorchGeometry& of) const {
    const size_t type = first_member == 24 ? 1 : 0;
    return {static_cast<int8_t>(of.device[type]), static_cast<int8_t>(of.device[type + 1])};
  }
};

// These are c10::cuda::getCurrentCUDAStream and c10::cuda::CUDAStream::stream.
inline constexpr const char* torch_cuda_file = "libc10_cuda.so";
inline constexpr const char* torch_current_stream_symbol = "_ZN3c104cuda20getCurrentCUDAStreamEa";
inline constexpr const char* torch_stream_handle_symbol = "_ZNK3c104cuda10CUDAStream6streamEv";

// Saved models contain the numbers of dtypes and devices, so new releases only add to them.
// clang-format off
inline constexpr auto torch_scalar_types = std::to_array<std::string_view>({
    "uint8", "int8", "int16", "int32", "int64", "float16", "float32", "float64",
    "complex32", "complex64", "complex128", "bool", "qint8", "quint8", "qint32", "bfloat16",
    "quint4x2", "quint2x4", "bits1x8", "bits2x4", "bits4x2", "bits8", "bits16", "float8_e5m2",
    "float8_e4m3fn", "float8_e5m2fnuz", "float8_e4m3fnuz", "uint16", "uint32", "uint64",
    "uint1", "uint2", "uint3", "uint4", "uint5", "uint6", "uint7",
    "int1", "int2", "int3", "int4", "int5", "int6", "int7",
    "float8_e8m0fnu", "float4_e2m1fn_x2", "bcomplex32", "float8_e5m3fnu"});

inline constexpr auto torch_device_types = std::to_array<std::string_view>({
    "cpu", "cuda", "mkldnn", "opengl", "opencl", "ideep", "hip", "fpga", "maia", "xla", "vulkan",
    "metal", "xpu", "mps", "meta", "hpu", "ve", "lazy", "ipu", "mtia", "privateuseone"});
// clang-format on

}  // namespace tensorpeek
