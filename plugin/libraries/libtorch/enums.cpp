#include "plugin/libraries/libtorch/enums.h"

#include <algorithm>
#include <array>

namespace tensorpeek {
namespace {

// clang-format off
constexpr auto scalar_types = std::to_array<std::string_view>({
    "uint8", "int8", "int16", "int32", "int64", "float16", "float32", "float64",
    "complex32", "complex64", "complex128", "bool", "qint8", "quint8", "qint32", "bfloat16",
    "quint4x2", "quint2x4", "bits1x8", "bits2x4", "bits4x2", "bits8", "bits16", "float8_e5m2",
    "float8_e4m3fn", "float8_e5m2fnuz", "float8_e4m3fnuz", "uint16", "uint32", "uint64",
    "uint1", "uint2", "uint3", "uint4", "uint5", "uint6", "uint7",
    "int1", "int2", "int3", "int4", "int5", "int6", "int7",
    "float8_e8m0fnu", "float4_e2m1fn_x2", "bcomplex32", "float8_e5m3fnu"});

constexpr auto device_types = std::to_array<std::string_view>({
    "cpu", "cuda", "mkldnn", "opengl", "opencl", "ideep", "hip", "fpga", "maia", "xla", "vulkan",
    "metal", "xpu", "mps", "meta", "hpu", "ve", "lazy", "ipu", "mtia", "privateuseone"});
// clang-format on

std::vector<DType> make_dtypes() {
  std::vector<DType> dtypes;
  for (const std::string_view name : scalar_types) {
    const auto decoded = std::ranges::find(all_dtypes(), name, &DType::name);
    const int opaque_bytes = name == "bits16" ? 2 : 1;
    // A quantised tensor is shown as the real numbers that its integers represent.
    const auto kind = name.starts_with('q') ? DType::Kind::real : DType::Kind::opaque;
    dtypes.push_back(decoded != all_dtypes().end()
                         ? *decoded
                         : DType{name, kind, name == "qint32" ? 4 : opaque_bytes});
  }
  return dtypes;
}

}  // namespace

Result<const DType*> torch_dtype(int scalar_type) {
  static const std::vector<DType> dtypes = make_dtypes();
  if (scalar_type >= std::ssize(dtypes)) {
    return fail(
        "its dtype is number {}, and tensorpeek knows those up to {}: look for a newer tensorpeek",
        scalar_type, dtypes.size() - 1);
  }
  return &dtypes[scalar_type];
}

Result<Device> torch_device(int type, int index) {
  if (type < 0 || type >= std::ssize(device_types)) {
    return fail("its device type is number {}, and tensorpeek knows those up to {}", type,
                device_types.size() - 1);
  }
  return Device::named(device_types[type], index);
}

}  // namespace tensorpeek
