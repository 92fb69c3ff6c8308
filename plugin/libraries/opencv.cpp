// The Mats are read by offset, as clang++ leaves their members out of the debug information.
// Mat, to 4.x { int flags, dims, rows, cols; uchar* data, datastart, dataend, datalimit;
//               allocator; u; int* size; size_t* step; size_t step_buf[2]; }
// Mat, from 5 { int flags, dims, rows, cols, dummy; uchar* data, datastart, dataend, datalimit;
//               allocator; u; { int dims, layout, C, p[10]; } size; size_t step[10]; }
// UMat        { int flags, dims, rows, cols; allocator; int usage; UMatData* u; size_t offset;
//               and then the size and step of a Mat }
// UMatData    { allocators[2]; int counts[2]; uchar* data, origdata; size_t size; int flags;
//               void* handle; }
// _InputArray { int flags; void* obj; int width, height; }, with the kind of `obj` in bits 16 to 20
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
};

struct Mat5 {
  Head head;
  int32_t dummy;
  Buffer buffer;
};

struct UMat {
  Head head;
  Address allocator;
  int32_t usage;
  Address shared;
  uint64_t offset;
};

struct UMatData {
  std::array<Address, 2> allocators;
  std::array<int32_t, 2> counts;
  Address data, original;
  uint64_t size;
  uint32_t flags;
  Address handle;
};

struct Axes4 {
  Address size, step;
  std::array<int64_t, 2> step_buffer;
};

struct Axes5 {
  int32_t dims, layout, block_channels;
  std::array<int32_t, 10> size;
  std::array<int64_t, 10> step;
};

struct ArrayProxy {
  uint32_t flags;
  Address object;
  int32_t width, height;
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
  Descriptor tensor{
      .dtype = &dtype(depths[depth]), .layout = std::move(layout), .is_bgr = channels > 1};
  strides_from_bytes(tensor);
  tensor.layout.strides.resize(tensor.layout.rank(), channels);
  if (channels > 1) {
    tensor.layout.shape.push_back(channels);
    tensor.layout.strides.push_back(1);
  }
  return tensor;
}

Result<Head> read_head(const Object& mat, std::string_view name) {
  const auto head = TRY(mat.read<Head>());
  if (head.flags >> 16 != 0x42ff)
    return fail("expected a {}, whose flags start with 0x42ff, found {:#010x}", name, head.flags);
  TRY(check_rank(head.dims));
  return head;
}

/// Reads the axes at `offset`, or gives nothing if they are not those of a release up to 4.x. There
/// `size` and `step` both point into the Mat itself, or both into one allocation.
Result<std::optional<Layout>> axes_up_to_4(const Object& mat, const Head& head, size_t offset) {
  const auto axes = TRY(mat.read<Axes4>(static_cast<int64_t>(offset)));
  if (head.dims <= 2 &&
      axes.step - axes.size == offset + offsetof(Axes4, step_buffer) - offsetof(Head, rows))
    return Layout{{head.rows, head.cols}, {axes.step_buffer[0]}};
  if (head.dims <= 2 || axes.size - axes.step != (head.dims * sizeof(int64_t)) + sizeof(int32_t))
    return std::nullopt;
  std::vector<int32_t> sizes(head.dims);
  std::vector<int64_t> steps(head.dims);
  TRY(mat.program().read(axes.size, std::as_writable_bytes(std::span(sizes))));
  TRY(mat.program().read(axes.step, std::as_writable_bytes(std::span(steps))));
  return Layout{{sizes.begin(), sizes.end()}, steps};
}

Result<Layout> axes_from_5(const Object& mat, const Head& head, int64_t offset, bool has_data) {
  const auto axes = mat.read<Axes5>(offset);
  if (axes && head.dims == 0 && !has_data) return Layout{{0, 0}};
  if (!axes || axes->dims != head.dims || head.dims > std::ssize(axes->size))
    return fail("corrupt cv::Mat: its sizes are not where OpenCV 3, 4 or 5 keeps them");
  return Layout{{axes->size.begin(), axes->size.begin() + head.dims},
                {axes->step.begin(), axes->step.begin() + head.dims}};
}

Result<Descriptor> read_mat(const Object& object) {
  const Head head = TRY(read_head(object, "cv::Mat"));
  const auto older = TRY(axes_up_to_4(object, head, sizeof(Mat4)));
  const Buffer buffer = older ? TRY(object.read<Mat4>()).buffer : TRY(object.read<Mat5>()).buffer;
  const Layout layout =
      older ? *older : TRY(axes_from_5(object, head, sizeof(Mat5), buffer.data != 0));
  Descriptor tensor = TRY(from_flags(head.flags, !older, layout));
  const auto size = static_cast<int64_t>(buffer.limit - buffer.data);
  tensor.source = in_program(buffer.data, buffer.limit == 0 ? std::nullopt : std::optional(size));
  return tensor;
}

Result<Descriptor> read_umat(const Object& object) {
  const Head head = TRY(read_head(object, "cv::UMat"));
  const auto mat = TRY(object.read<UMat>());
  const auto older = TRY(axes_up_to_4(object, head, sizeof mat));
  const Layout layout =
      older ? *older : TRY(axes_from_5(object, head, sizeof mat, mat.shared != 0));
  Descriptor tensor = TRY(from_flags(head.flags, !older, layout));
  if (mat.shared == 0) return tensor;
  const auto shared = TRY(object.program().read<UMatData>(mat.shared));
  // Beside an OpenCL buffer, a copy on the host may be out of date.
  tensor.device =
      shared.handle != 0 ? Device{Device::Kind::other, -1, "opencl"} : Device{Device::Kind::cpu};
  if (shared.data != 0)
    tensor.source =
        in_program(shared.data + mat.offset, static_cast<int64_t>(shared.size - mat.offset));
  return tensor;
}

/// A GpuMat or an InputArray does not show which encoding its flags use, so this looks for OpenCV 5
/// in the program.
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

// OpenCV takes a vector for one row, which is not the shape that it is shown in.
const Dialect proxied_vector_dialect{"OpenCV",
                                     Dialect::Product::unknown,
                                     {{"rows", ""},
                                      {"cols", ""},
                                      {"row", ""},
                                      {"col", ""},
                                      {"t", ""},
                                      {"reshape", ""},
                                      {"size", ""}}};

/// Reads a `std::vector` of numbers or of pixels, whose type only the proxy's flags give.
Result<Descriptor> read_proxied_vector(const Program& program, const ArrayProxy& proxy) {
  const auto [begin, end, limit] = TRY(program.read<std::array<Address, 3>>(proxy.object));
  Descriptor tensor = TRY(from_flags(proxy.flags, has_opencv_5(program), {{1}}));
  const auto pixel_bytes = static_cast<Address>(tensor.byte_count());
  if (begin > end || end > limit || (begin == 0 && limit != 0) || (end - begin) % pixel_bytes != 0)
    return fail("the std::vector at {:#x} that it refers to is corrupt or destroyed", proxy.object);
  tensor.layout.shape.front() = static_cast<int64_t>((end - begin) / pixel_bytes);
  tensor.source = in_program(begin);
  tensor.dialect = &proxied_vector_dialect;
  return tensor;
}

Result<Descriptor> read_array_proxy(const Object& object) {
  enum : uint8_t {
    none,
    mat,
    matx,
    vector,
    vectors,
    mats,
    gpu_mat = 9,
    umat,
    umats,
    gpu_mats = 13,
    array_of_mats = 15
  };
  const Program& program = object.program();
  const auto proxy = TRY(object.read<ArrayProxy>());
  const auto target = [&](std::string name) {
    return Object(program, {type_named(std::move(name)), proxy.object}).alive();
  };
  switch (const unsigned kind = proxy.flags >> 16 & 31) {
    case none:
      return fail("noArray");
    case mat:
      return read_mat(TRY(target("cv::Mat")));
    case umat:
      return read_umat(TRY(target("cv::UMat")));
    case gpu_mat:
      return read_gpu_mat(TRY(target("cv::cuda::GpuMat")));
    case vector:
      TRY(target("std::vector"));
      return read_proxied_vector(program, proxy);
    case matx: {
      Descriptor tensor =
          TRY(from_flags(proxy.flags, has_opencv_5(program), {{proxy.height, proxy.width}}));
      tensor.layout = Layout::row_major(tensor.layout.shape);
      tensor.source = in_program(proxy.object);
      return tensor;
    }
    case vectors:
    case mats:
    case umats:
    case gpu_mats:
    case array_of_mats:
      return fail("it refers to a container of arrays at {:#x}: look at that in the caller",
                  proxy.object);
    default:
      return fail("it refers to an array of kind {} at {:#x}, which tensorpeek does not read", kind,
                  proxy.object);
  }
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
     {"cv::UMat", read_umat},
     {"cv::_InputArray", read_array_proxy},
     {"cv::_OutputArray", read_array_proxy},
     {"cv::_InputOutputArray", read_array_proxy},
     {"cv::Matx", read_matx, check_matx},
     {"cv::Vec", read_matx, check_matx},
     {"cv::Scalar_", read_scalar, check_matx},
     {"cv::cuda::GpuMat", read_gpu_mat}},
    {{{"cv::bfloat", "bfloat16"}, {"cv::float16_t", "float16"}, {"cv::hfloat", "float16"}},
     {"cv::Complex"}},
    {},
    {&opencv_dialect}};

}  // namespace tensorpeek
