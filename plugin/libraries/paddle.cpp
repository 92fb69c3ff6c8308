// Paddle's classes are read by offset, because neither its libraries nor the user's program has
// debug information for them. Run-time type information confirms each pointer that is followed.
// paddle::Tensor    { shared_ptr<TensorBase> impl; shared_ptr<AutogradMeta> autograd; name; }
// egr::AutogradMeta { vptr; shared_ptr<Tensor> grad; shared_ptr grad_node; size_t slot, rank;
//                     int stop_gradient; }

#include <array>

#include "plugin/libraries/library.h"
#include "plugin/runtime/rtti.h"
#include "plugin/tensor/sources/storage.h"

namespace tensorpeek {
namespace {

struct Dims {
  std::array<int64_t, 9> values;
  int32_t rank;  // -1 until it is set

  bool is_set() const { return rank >= 0 && rank <= std::ssize(values); }
  Shape shape() const { return {values.begin(), values.begin() + rank}; }
};

struct DenseTensor {
  std::array<uint64_t, 3> vptr_and_flags;
  Dims dims;
  uint32_t dtype, layout;
  std::array<Address, 3> lod;
  int64_t byte_offset;
  Dims strides;
  Address holder;
};

struct alignas(8) Place {
  int8_t index;
  uint8_t type;
};

struct Allocation {
  Address vptr, data;
  int64_t bytes;
  Address deleter;
  /// Newer releases store an id and then the Place. Older ones store the Place and then the small
  /// id of a custom device.
  std::array<Place, 2> places;

  Place place() const { return places[places[1].type != 0 ? 1 : 0]; }
};

constexpr uint32_t onednn_layout = 5;

// clang-format off
constexpr auto paddle_dtypes = std::to_array<std::string_view>({
    "", "bool", "uint8", "int8", "uint16", "int16", "uint32", "int32", "uint64", "int64",
    "float32", "float64", "complex64", "complex128", "", "float16", "bfloat16",
    "float8_e4m3fn", "float8_e5m2"});
// clang-format on

void set_place(Descriptor& tensor, Place place) {
  enum : uint8_t { cpu = 1, gpu = 2, gpu_pinned = 3, xpu = 4, xpu_pinned = 5 };
  if (place.type == gpu_pinned) tensor.marks.others.emplace_back("pinned");
  if (place.type == cpu || place.type == gpu_pinned || place.type == xpu_pinned) {
    tensor.device = {Device::Kind::cpu};
  } else if (place.type == gpu) {
    tensor.device = {Device::Kind::cuda, place.index};
  } else {
    tensor.device = {Device::Kind::other, place.index,
                     place.type == xpu ? "xpu" : fmt::format("paddle_place_{}", place.type)};
  }
}

bool is_a(const Program& program, Address object, std::string_view name) {
  const auto found = class_of_object(program, object);
  return found && found->is_a(name);
}

Result<Descriptor> read_dense_tensor(const Object& object) {
  const Program& program = object.program();
  const auto dynamic_class = class_of_vtable(program, object.read<Address>().value_or(0));
  if (!dynamic_class) {
    return fail(
        "not a live tensor: it holds no DenseTensor, so it is freed, overwritten or not "
        "constructed yet");
  }
  if (!dynamic_class->is_a("phi::DenseTensor"))
    return fail("expected a phi::DenseTensor, found a {}", dynamic_class->name());

  const auto dense = TRY(object.read<DenseTensor>());
  if (dense.dtype == 0 || !dense.dims.is_set()) return fail("its shape or dtype is not set yet");
  if (dense.dtype >= paddle_dtypes.size() || paddle_dtypes[dense.dtype].empty())
    return fail("its dtype is number {}, which tensorpeek does not know", dense.dtype);
  Descriptor tensor{.dtype = &dtype(paddle_dtypes[dense.dtype]),
                    .layout = Layout::row_major(dense.dims.shape())};
  if (dense.strides.is_set()) tensor.layout.strides = dense.strides.shape();
  if (dense.holder == 0) return tensor;
  if (!is_a(program, dense.holder, "phi::Allocation"))
    return fail("its holder is no phi::Allocation: expected a live tensor of Paddle 2.6 or later");

  const auto allocation = TRY(program.read<Allocation>(dense.holder));
  set_place(tensor, allocation.place());
  tensor.source = in_program(allocation.data, allocation.bytes);
  tensor.layout.offset = dense.byte_offset / tensor.dtype->block_bytes;
  if (dense.byte_offset % tensor.dtype->block_bytes != 0)
    tensor.no_values_reason =
        fmt::format("its offset of {} bytes is inside an element", dense.byte_offset);
  if (dense.layout == onednn_layout)
    tensor.no_values_reason = "oneDNN keeps the elements in a layout of its own";
  return tensor;
}

Result<Descriptor> read_paddle_tensor(const Object& handle) {
  const Program& program = handle.program();
  const auto impl = TRY(handle.read<Address>());
  if (impl == 0) return fail("undefined tensor");
  Descriptor tensor = TRY(read_dense_tensor({program, {handle.value().type, impl}}));

  const auto autograd = TRY(handle.read<Address>(16));
  if (!is_a(program, autograd, "egr::AutogradMeta")) return tensor;
  tensor.marks.requires_grad = program.read<int32_t>(autograd + 56) == 0;
  const Value grad{handle.value().type, program.read<Address>(autograd + 8).value_or(0)};
  if (program.read<Address>(grad.address).value_or(0) != 0)
    tensor.grad = [grad](const Program& later) { return read_paddle_tensor({later, grad}); };
  return tensor;
}

const Dialect paddle_dialect{
    "Paddle",
    Dialect::Product::elementwise,
    {{"std", "sample_std"}, {"var", "sample_var"}, {"norm", "vector_norm"}}};

}  // namespace

extern const Library paddle{
    "paddle",
    {{"paddle::Tensor", read_paddle_tensor}, {"phi::DenseTensor", read_dense_tensor}},
    {},
    {},
    {&paddle_dialect}};

}  // namespace tensorpeek
