// GpuMat { int flags, rows, cols; size_t step; uchar* data; int* refcount; uchar* datastart,
// dataend; } The low 3 bits of flags are the depth, and the next 9 the channels less one.

#include <array>

#include "plugin/libraries/library.h"

namespace tensorpeek {
namespace {

constexpr auto depths = std::to_array<std::string_view>(
    {"uint8", "int8", "uint16", "int16", "int32", "float32", "float64", "float16"});

Result<Descriptor> read_gpu_mat(const Object& mat) {
  const int64_t flags = TRY(mat.integer("flags"));
  const DType& type = dtype(depths[flags & 7]);
  const int64_t channels = (flags >> 3 & 511) + 1;
  const int64_t step = TRY(mat.integer("step"));
  if (step % type.block_bytes != 0)
    return fail("its rows are {} bytes apart, which is no whole number of {}", step, type.name);

  Layout layout{{TRY(mat.integer("rows")), TRY(mat.integer("cols"))},
                {step / type.block_bytes, channels}};
  if (channels > 1) {
    layout.shape.push_back(channels);
    layout.strides.push_back(1);
  }
  return Descriptor{.dtype = &type,
                    .layout = layout,
                    .device = {Device::Kind::cuda},
                    .data = static_cast<Address>(TRY(mat.integer("data")))};
}

}  // namespace

extern const Library opencv_cuda{"opencv-cuda", {{"cv::cuda::GpuMat", read_gpu_mat}}};

}  // namespace tensorpeek
