// TensorAccessor              { T* data_; const index_t* sizes_; const index_t* strides_; }
// GenericPackedTensorAccessor { T* data_; index_t sizes_[N]; index_t strides_[N]; }
// IntArrayRef                 { const int64_t* data; size_t length; }
// std::optional<Tensor>       { Tensor value; bool engaged; }, and c10::optional in the other order

#include "plugin/libraries/libtorch/accessors.h"

#include "plugin/libraries/element_buffer.h"
#include "plugin/libraries/libtorch/tensor_impl.h"
#include "plugin/target/type_name.h"

namespace tensorpeek {
namespace {

Result<std::vector<int64_t>> read_axes(const Object& accessor, std::string_view member) {
  const Object axes = TRY(accessor.member(member));
  if (is_sequence(axes.type())) return integers_of(TRY(as_sequence(axes)));
  // Newer releases have one more template argument before the element type and the rank.
  const std::string& name = accessor.type().name();
  const auto rank = template_constant(name, 1);
  return integers_of({TRY(axes.dereference()), TRY(rank ? rank : template_constant(name, 2))});
}

}  // namespace

Result<Descriptor> read_accessor(const Object& accessor) {
  const ElementBuffer buffer = TRY(buffer_of(TRY(accessor.member("data_"))));
  Descriptor tensor = TRY(stored_in(
      buffer, {TRY(read_axes(accessor, "sizes_")), TRY(read_axes(accessor, "strides_"))}));
  tensor.source = in_program(buffer.data, std::nullopt, {.streams = &torch_streams});
  return tensor;
}

Result<Descriptor> read_optional(const Object& optional) {
  const bool flag_first = optional.type().family() == "c10::optional";
  if (TRY(optional.read<uint8_t>(flag_first ? 0 : 8)) == 0) return fail("nullopt");
  return read_torch_impl(optional.program(), TRY(optional.read<Address>(flag_first ? 8 : 0)));
}

Result<Descriptor> read_int_array(const Object& array) {
  return Descriptor{.dtype = &dtype("int64"),
                    .layout = Layout::row_major({TRY(array.read<int64_t>(8))}),
                    .device = {Device::Kind::cpu},
                    .source = in_program(TRY(array.read<Address>()))};
}

}  // namespace tensorpeek
