// The Mats are read by offset, as clang++ leaves their members out of the debug information.
// Mat, to 4.x { int flags, dims, rows, cols; uchar* data, datastart, dataend, datalimit;
//               allocator; u; int* size; size_t* step; size_t step_buf[2]; }
// Mat, from 5 { int flags, dims, rows, cols, dummy; uchar* data, datastart, dataend, datalimit;
//               allocator; u; { int dims, layout, C, p[10]; } size; size_t step[10]; }
// GpuMat      { int flags, rows, cols; size_t step; uchar* data; }
// Matx        { T val[m * n]; }
// The low 12 bits of flags hold the depth (in 3 bits, or 5 from OpenCV 5), and above it the number
// of channels minus one. Steps are in bytes.

#include <array>

#include "plugin/libraries/element_buffer.h"
#include "plugin/libraries/library.h"
#include "plugin/target/type_name.h"
#include "plugin/tensor/sources/storage.h"

namespace tensorpeek {
namespace {

constexpr auto depths = std::to_array<std::string_view>(
    {"uint8", "int8", "uint16", "int16", "int32", "float32", "float64", "float16", "bfloat16",
     "bool", "uint64", "int64", "uint32"});

struct Head {
  uint32_t flags;
  int32_t dims, rows, cols;
};

struct Buffer {
  Address data, start, end, limit, allocator, owner;
};

struct Mat4 {
  Head head;
  Buffer buffer;
  Address size, step;
  std::array<int64_t, 2> step_buffer;
};

struct Mat5 {
  Head head;
  int32_t dummy;
  Buffer buffer;
  int32_t dims, layout, block_channels;
  std::array<int32_t, 10> size;
  std::array<int64_t, 10> step;
};

struct GpuMat {
  int32_t flags, rows, cols;
  int64_t step;
  Address data;
};

/// Builds a descriptor with the dtype and channels that `flags` gives. `layout` has its steps in
/// bytes and no channel axis. If its last step is missing, that step is one pixel.
Result<Descriptor> from_flags(int64_t flags, bool from_5, Layout layout) {
  const int depth_bits = from_5 ? 5 : 3;
  const size_t depth = flags & ((1 << depth_bits) - 1);
  const int64_t channels = ((flags & 0xfff) >> depth_bits) + 1;
  if (depth >= depths.size()) return fail("tensorpeek knows no OpenCV depth {}", depth);
  Descriptor tensor{.dtype = &dtype(depths[depth]), .layout = std::move(layout), .is_bgr = true};
  strides_from_bytes(tensor);
  tensor.layout.strides.resize(tensor.layout.rank(), channels);
  if (channels > 1) {
    tensor.layout.shape.push_back(channels);
    tensor.layout.strides.push_back(1);
  }
  return tensor;
}

Result<Descriptor> from_mat(const Head& head, bool from_5, Layout layout, const Buffer& buffer) {
  Descriptor tensor = TRY(from_flags(head.flags, from_5, std::move(layout)));
  const auto size = static_cast<int64_t>(buffer.limit - buffer.data);
  tensor.source = in_program(buffer.data, buffer.limit == 0 ? std::nullopt : std::optional(size));
  return tensor;
}

Result<Descriptor> read_mat(const Object& object) {
  const auto mat = TRY(object.read<Mat4>());
  const auto& [flags, dims, rows, cols] = mat.head;
  if (flags >> 16 != 0x42ff)
    return fail("expected a cv::Mat, whose flags start with 0x42ff, found {:#010x}", flags);
  TRY(check_rank(dims));

  // Up to 4.x, `size` and `step` both point into the Mat itself, or both into one allocation.
  if (dims <= 2 && mat.step - mat.size == offsetof(Mat4, step_buffer) - offsetof(Head, rows))
    return from_mat(mat.head, false, {{rows, cols}, {mat.step_buffer[0]}}, mat.buffer);
  if (dims > 2 && mat.size - mat.step == (dims * sizeof(int64_t)) + sizeof(int32_t)) {
    std::vector<int32_t> sizes(dims);
    std::vector<int64_t> steps(dims);
    TRY(object.program().read(mat.size, std::as_writable_bytes(std::span(sizes))));
    TRY(object.program().read(mat.step, std::as_writable_bytes(std::span(steps))));
    return from_mat(mat.head, false, {{sizes.begin(), sizes.end()}, steps}, mat.buffer);
  }

  const auto newer = object.read<Mat5>();
  if (newer && dims == 0 && newer->buffer.data == 0)
    return from_mat(mat.head, true, {{0, 0}}, newer->buffer);
  if (!newer || newer->dims != dims || dims > std::ssize(newer->size))
    return fail("corrupt cv::Mat: its sizes are not where OpenCV 3, 4 or 5 keeps them");
  const Layout layout{{newer->size.begin(), newer->size.begin() + dims},
                      {newer->step.begin(), newer->step.begin() + dims}};
  return from_mat(mat.head, true, layout, newer->buffer);
}

/// A GpuMat does not show which encoding its flags use, so this looks for OpenCV 5 in the program.
bool has_opencv_5(const Program& program) {
  struct Known : std::optional<bool> {};
  std::optional<bool>& known = program.until_next_stop().get<Known>();
  if (!known) {
    known = program.has_library("libopencv_core.so.5") ||
            program.symbols().find_type("cv::MatShape") != nullptr;
  }
  return *known;
}

Result<Descriptor> read_gpu_mat(const Object& object) {
  const auto mat = TRY(object.read<GpuMat>());
  Descriptor tensor = TRY(
      from_flags(mat.flags, has_opencv_5(object.program()), {{mat.rows, mat.cols}, {mat.step}}));
  tensor.device = {Device::Kind::cuda};
  tensor.source = in_program(mat.data);
  return tensor;
}

Result<void> check_matx(const Type& type) {
  if (const auto values = type.field("val")) TRY(element_dtype(values->type->target()));
  return {};
}

Result<Descriptor> read_matx(const Object& matx) {
  Descriptor tensor = TRY(stored_in(
      TRY(matx.member("val")), Layout::row_major(TRY(template_constants(matx.type().name(), 1)))));
  if (tensor.layout.rank() == 1) tensor.orientation = Orientation::column;
  return tensor;
}

Result<Descriptor> read_scalar(const Object& scalar) {
  return stored_in(TRY(scalar.member("val")), Layout::row_major({4}));
}

const Dialect opencv_dialect{"OpenCV",
                             Dialect::Product::matrix,
                             {{"t", "transpose_rows"},
                              {"row", "row_matrix"},
                              {"col", "column_matrix"},
                              {"mul", "multiply"},
                              {"conj", ""},
                              {"reshape", ""},
                              {"size", ""}}};

}  // namespace

extern const Library opencv{
    "opencv",
    {{"cv::Mat", read_mat},
     {"cv::Mat_", read_mat},
     {"cv::Matx", read_matx, check_matx},
     {"cv::Vec", read_matx, check_matx},
     {"cv::Scalar_", read_scalar, check_matx},
     {"cv::cuda::GpuMat", read_gpu_mat}},
    {{{"cv::bfloat", "bfloat16"}, {"cv::float16_t", "float16"}, {"cv::hfloat", "float16"}},
     {"cv::Complex"}},
    {},
    {&opencv_dialect}};

}  // namespace tensorpeek
