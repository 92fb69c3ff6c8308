// clang++ leaves ArrayDesc out of the debug information, so it is read by offset, and checked.
// array { shared_ptr<ArrayDesc> description; }
// Data  { void* buffer; ... }
// On the CPU backend, a buffer is its size in bytes and then the elements, and an event is a
// counter.

#include <array>

#include "plugin/libraries/library.h"
#include "plugin/libraries/runtimes/metadata.h"
#include "plugin/tensor/sources/storage.h"

namespace tensorpeek {
namespace {

template <class Integer>
struct MlxVector {
  Address allocator, begin, end, end_of_storage;
  std::array<Integer, 10> first_elements;

  Result<std::vector<int64_t>> read(const Program& program) const {
    return integers_at<Integer>(program, begin,
                                static_cast<int64_t>((end - begin) / sizeof(Integer)));
  }
};

struct MlxShared {
  Address object, counts;

  /// Whether this is what `make_shared` returns and is still in use, which confirms the layout.
  bool is_intact(const Program& program) const {
    return object == counts + 16 && program.read<int32_t>(counts + 8).value_or(0) > 0;
  }
};

struct ArrayDesc {
  enum : uint8_t { unscheduled, scheduled, available };

  MlxVector<int32_t> shape;
  MlxVector<int64_t> strides;
  int64_t count;
  int32_t dtype;
  uint8_t element_bytes;
  MlxShared primitive;
  uint32_t status;
  struct {
    std::array<int32_t, 3> stream;
    MlxShared counter;
    uint64_t awaited;
  } event;
  uint8_t is_tracer;
  MlxShared data;
  int64_t byte_offset;
};

constexpr auto mlx_dtypes = std::to_array<std::string_view>(
    {"bool", "uint8", "uint16", "uint32", "uint64", "int8", "int16", "int32", "int64", "float16",
     "float32", "float64", "bfloat16", "complex64"});

Failure unknown_mlx_layout() { return fail("not a live array with the layout of MLX 0.32"); }

bool has_cpu_backend(const Program& program) {
  struct MlxBackend : std::optional<bool> {};
  auto& is_cpu = program.until_library_change().get<MlxBackend>();
  if (!is_cpu) {
    is_cpu.emplace(!program.symbols()
                        .find_symbol("_ZN3mlx4core9allocator15CommonAllocator6mallocEm", "")
                        .empty());
  }
  return *is_cpu;
}

Result<void> check_computed(const Program& program, const ArrayDesc& array) {
  if (array.status == ArrayDesc::available) return {};
  // The steps of a synchronous evaluation have no event, and are done by the time that it returns.
  const Address counter = array.event.counter.object;
  const bool is_done = counter != 0 ? TRY(program.read<uint64_t>(counter)) >= array.event.awaited
                                    : !program.is_inside("libmlx");
  return is_done ? Result<void>() : fail("it is still being evaluated");
}

Result<SourcePtr> mlx_source(const Program& program, const ArrayDesc& array) {
  if (array.status == ArrayDesc::unscheduled)
    return fail("it is not evaluated yet: the program must call eval()");
  if (!has_cpu_backend(program))
    return fail("tensorpeek reads only a libmlx that is built for the CPU alone, and not stripped");
  TRY(check_computed(program, array));
  if (array.count == 0) return nullptr;
  if (array.data.object == 0) return fail("its buffer was given to another array");
  if (!array.data.is_intact(program)) return unknown_mlx_layout();
  const auto buffer = TRY(program.read<Address>(array.data.object));
  return in_program(buffer + 8, TRY(program.read<int64_t>(buffer)), {.is_counted = true});
}

Result<Descriptor> read_mlx(const Object& object) {
  const Program& program = object.program();
  const auto description = TRY(object.read<MlxShared>());
  if (description.object == 0) return fail("it was moved from");
  if (!description.is_intact(program)) return unknown_mlx_layout();
  const auto array = TRY(program.read<ArrayDesc>(description.object));
  const auto shape = array.shape.read(program);
  if (!shape || element_count(*shape) != array.count || array.status > ArrayDesc::available)
    return unknown_mlx_layout();
  Descriptor tensor{.dtype = TRY(numbered_dtype(mlx_dtypes, array.dtype)),
                    .layout = {*shape, TRY(array.strides.read(program))},
                    .device = {Device::Kind::cpu}};
  if (array.element_bytes != tensor.dtype->block_bytes ||
      array.byte_offset % array.element_bytes != 0)
    return unknown_mlx_layout();
  tensor.layout.offset = array.byte_offset / array.element_bytes;
  const auto source = mlx_source(program, array);
  tensor.source = source.value_or(nullptr);
  if (!source) tensor.no_values_reason = source.error().message;
  return tensor;
}

}  // namespace

extern const Library mlx{"mlx",
                         {{"mlx::core::array", read_mlx}},
                         {{{"mlx::core::_MLX_Float16", "float16"},
                           {"mlx::core::_MLX_BFloat16", "bfloat16"},
                           {"mlx::core::complex64_t", "complex64"}}}};

}  // namespace tensorpeek
