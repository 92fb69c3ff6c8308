// Reads an at::Tensor, using the layouts in layout.h. The TensorImpl pointer is read as the
// object's first word, because the type is often incomplete in the user's debug information.

#include <algorithm>

#include "plugin/libraries/library.h"
#include "plugin/libraries/libtorch/accessors.h"
#include "plugin/libraries/libtorch/enums.h"
#include "plugin/libraries/libtorch/tensor_impl.h"
#include "plugin/tensor/sources/lazy.h"

namespace tensorpeek {
namespace {

Result<void> add_opaque(const Program& /*program*/, Address /*members*/, Descriptor& tensor) {
  tensor.marks.others.emplace_back("opaque");
  return fail("its backend keeps the elements in a layout of its own");
}

struct Subclass {
  std::string_view name;
  Result<void> (*add)(const Program&, Address members, Descriptor&);
};

constexpr auto subclasses = std::to_array<Subclass>({
    {"at::SparseTensorImpl", add_coordinates},
    {"at::SparseCsrTensorImpl", add_compressed},
    {"at::QTensorImpl", add_quantizer},
    {"at::OpaqueTensorImpl", add_opaque},
});

auto not_alive(Address address) {
  return fail(
      "not a live tensor: {:#x} holds no TensorImpl, so it is freed, overwritten or not "
      "constructed yet",
      address);
}

Result<Layout> read_layout(const Program& program, const TorchGeometry& geometry) {
  if (geometry.computes_sizes()) {
    return fail("a nested, wrapped or symbolic tensor, whose shape only libtorch can compute");
  }
  TRY(check_rank(geometry.rank));
  Layout layout{Shape(geometry.rank), std::vector<int64_t>(geometry.rank), geometry.storage_offset};
  if (geometry.rank <= TorchGeometry::inline_rank) {
    std::copy_n(geometry.sizes.begin(), geometry.rank, layout.shape.begin());
    std::copy_n(geometry.strides.begin(), geometry.rank, layout.strides.begin());
  } else {
    const auto sizes = static_cast<Address>(geometry.sizes[0]);
    TRY(program.read(sizes, std::as_writable_bytes(std::span(layout.shape))));
    TRY(program.read(sizes + (8 * geometry.rank),
                     std::as_writable_bytes(std::span(layout.strides))));
  }
  if (element_count(layout.shape) != geometry.numel) {
    return fail("corrupt tensor: its shape is {}, but it counts {} elements",
                bracketed(layout.shape), geometry.numel);
  }
  return layout;
}

/// Applies the dispatch keys for lazy conjugation, negation and zeros. Fails if any other key could
/// make the values differ from the stored ones.
Result<void> apply_dispatch_keys(const TorchImpl& impl, Descriptor& tensor) {
  const uint64_t keys = impl.geometry.keys;
  const bool is_conjugated = impl.layout.is_conjugated(keys);
  const bool is_negated = impl.layout.is_negated(keys);
  const bool is_zero = impl.layout.is_zero(keys);
  if (is_conjugated) tensor.details.line("lazily conjugated", true);
  if (is_negated) tensor.details.line("lazily negated", true);
  if (is_zero) tensor.details.line("lazily zero", true);

  const int low_keys = impl.layout.low_key_count(keys, impl.members);
  const bool is_ordinary = impl.dynamic_class.name() == "c10::TensorImpl"
                               ? low_keys == 2
                               : low_keys <= 2 && !is_conjugated && !is_negated;
  if (!is_ordinary || (is_conjugated && tensor.dtype->kind != DType::Kind::complex)) {
    return fail(
        "its dispatch keys ({:#x}) mean that code computes the values, as in a Python subclass",
        keys);
  }
  change_signs(tensor, is_negated, is_conjugated);
  if (is_zero) fill_with_zeros(tensor);
  return {};
}

Result<void> add_subclass(const Program& program, const TorchImpl& impl, Address address,
                          Descriptor& tensor) {
  const std::string& name = impl.dynamic_class.name();
  if (name == "c10::TensorImpl") return unpack_pairs(tensor);
  const auto* known = std::ranges::find(subclasses, name, &Subclass::name);
  if (known == subclasses.end()) return fail("tensorpeek does not read a {}", name);
  return known->add(program, address + impl.layout.geometry + sizeof(TorchGeometry), tensor);
}

Result<Descriptor> read_torch_tensor(const Object& tensor) {
  return read_torch_impl(tensor.program(), TRY(tensor.read<Address>()));
}

Result<Descriptor> read_impl(const Object& impl) {
  return read_torch_impl(impl.program(), TRY(impl.address()));
}

}  // namespace

Result<TorchImpl> load_torch_impl(const Program& program, Address address) {
  const TorchLayout layout = TRY(torch_layout(program));
  if (address == layout.undefined) return fail("undefined tensor");
  struct Head {
    Address vtable;
    uint32_t references;
  };
  const auto head = program.read<Head>(address);
  if (!head && program.info().kind == ProcessInfo::Kind::core) return program.unreadable(address);
  if (!head || head->references == 0) return not_alive(address);
  const auto dynamic_class = class_of_vtable(program, head->vtable);
  if (!dynamic_class || !dynamic_class->is_a("c10::TensorImpl")) return not_alive(address);
  return TorchImpl{layout, *dynamic_class,
                   TRY(program.read<TorchMembers>(address + layout.first_member)),
                   TRY(program.read<TorchGeometry>(address + layout.geometry))};
}

Result<Descriptor> read_torch_impl(const Program& program, Address address) {
  const TorchImpl impl = TRY(load_torch_impl(program, address));
  if (impl.geometry.dtype >= impl.layout.dtype_count)
    return fail("its dtype is not set, or is not a number");
  Descriptor tensor{.dtype = TRY(torch_dtype(impl.geometry.dtype)),
                    .layout = TRY(read_layout(program, impl.geometry))};
  if (impl.members.storage == 0) {
    const auto [type, index] = impl.layout.own_device(impl.geometry);
    tensor.device = TRY(torch_device(type, index));
  } else {
    const auto storage =
        TRY(program.read<TorchStorage>(impl.members.storage + impl.layout.first_member));
    tensor.device = TRY(torch_device(storage.device_type, storage.device_index));
    tensor.source = in_program(storage.data, storage.bytes, {storage.owns_data(), &torch_streams});
  }

  auto understood = add_subclass(program, impl, address, tensor);
  if (understood && tensor.no_values_reason.empty()) understood = apply_dispatch_keys(impl, tensor);
  if (!understood) tensor.no_values_reason = understood.error().message;
  if (tensor.device.other_name == "meta" && !impl.layout.is_zero(impl.geometry.keys))
    tensor.no_values_reason = "a meta tensor has a shape and no data";
  add_autograd(program, impl, tensor);
  return tensor;
}

Result<Descriptor> read_torch_part(const Program& program, Address address) {
  const TorchImpl impl = TRY(load_torch_impl(program, address));
  if (impl.dynamic_class.name() != "c10::TensorImpl")
    return fail("expected it to be made of dense tensors, found a {}", impl.dynamic_class.name());
  return read_torch_impl(program, address);
}

const Dialect torch_dialect{"libtorch",
                            Dialect::Product::elementwise,
                            {{"transpose", "swapaxes"},
                             {"squeeze", "squeeze_if_one"},
                             {"view", "view_or_reshape"},
                             {"where", "where_self"},
                             {"std", "sample_std"},
                             {"var", "sample_var"},
                             {"min", "min_with_indices"},
                             {"max", "max_with_indices"},
                             {"norm", "vector_norm"},
                             {"size", "shape"},
                             {"clamp", "clip"},
                             {"mul", "multiply"},
                             {"inverse", "inv"}}};

extern const Library libtorch{
    "libtorch",
    {{"at::Tensor", read_torch_tensor},
     {"at::TensorBase", read_torch_tensor},
     {"c10::TensorImpl", read_impl},
     {"std::optional<at::Tensor>", read_optional},
     {"c10::optional<at::Tensor>", read_optional},
     {"c10::ArrayRef<long>", read_int_array},
     {"c10::ArrayRef<long long>", read_int_array},  // This is int64_t on macOS.
     {"at::TensorAccessor", read_accessor},
     {"at::GenericPackedTensorAccessor", read_accessor},
     {"torch::headeronly::detail::TensorAccessor", read_accessor},
     {"torch::headeronly::detail::GenericPackedTensorAccessor", read_accessor}},
    {{{"c10::BFloat16", "bfloat16"},
      {"c10::Float8_e4m3fn", "float8_e4m3fn"},
      {"c10::Float8_e4m3fnuz", "float8_e4m3fnuz"},
      {"c10::Float8_e5m2", "float8_e5m2"},
      {"c10::Float8_e5m2fnuz", "float8_e5m2fnuz"},
      {"c10::Float8_e8m0fnu", "float8_e8m0fnu"},
      {"c10::Half", "float16"}},
     {"c10::complex"}},
    {{"torch::Tensor", "at::Tensor"}},
    {&torch_dialect}};

}  // namespace tensorpeek
