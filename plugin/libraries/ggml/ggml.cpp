// ggml_tensor { ggml_type type; buffer; int64_t ne[4]; size_t nb[4]; ...; ggml_tensor* view_src;
//               size_t view_offs; void* data; char name[]; void* extra; }
// `ne` is innermost first, `nb` counts bytes, and `data` includes a view's offset.

#include <array>

#include "formatter/array/ggml_dtypes.h"
#include "formatter/base/text.h"
#include "plugin/libraries/ggml/buffer.h"
#include "plugin/libraries/library.h"
#include "plugin/tensor/sources/storage.h"

namespace tensorpeek {
namespace {

using Axes = std::array<int64_t, 4>;

/// Reads a member, at `usual_offset` if the debug information lacks it. That happens in a program
/// that only passes `ggml_tensor*` around.
template <class T>
Result<T> member(const Object& tensor, std::string_view name, int64_t usual_offset) {
  const auto field = tensor.type().field(name);
  return tensor.read<T>(field ? field->offset : usual_offset);
}

/// Finds the axis along which `nb` steps from one quantisation block to the next. That is axis 0,
/// unless the tensor is a permuted view.
Result<size_t> axis_of_blocks(const DType& dtype, const Axes& ne, const Axes& nb, bool is_view) {
  std::vector<size_t> fits;
  for (size_t axis = 0; axis < (is_view ? ne.size() : 1); ++axis) {
    if (nb[axis] == dtype.block_bytes && ne[axis] % dtype.block_size == 0) fits.push_back(axis);
  }
  if (fits.size() == 1) return fits.front();
  return fail("its strides do not tell along which axis the blocks of {} lie", dtype.name);
}

/// A backend sets `extra` when it reorders a tensor's bytes, as the CPU backend does for weights.
Result<bool> is_repacked(const Object& tensor) {
  return TRY(member<Address>(tensor, "extra", 320)) != 0;
}

/// Detects an old ggml when there is no debug information. Before November 2024 a member `grad` put
/// `view_src` and the members after it 8 bytes later. At the current offsets, an old view seems to
/// have an offset but no source, and any other old tensor no data and a pointer for its name.
Result<void> check_usual_offsets(const Object& tensor) {
  if (tensor.type().field("data")) return {};
  const auto [source, offset, data, name] = TRY(tensor.read<std::array<Address, 4>>(232));
  const bool is_older =
      source == 0 && (offset != 0 || (data == 0 && tensor.program().read<std::byte>(name)));
  if (!is_older) return {};
  return fail(
      "not a tensor of ggml from November 2024 or later: for an older one, compile with -g");
}

Result<Descriptor> read_ggml_tensor(const Object& object) {
  const DType* dtype = TRY(ggml_dtype(TRY(member<int32_t>(object, "type", 0))));
  TRY(check_usual_offsets(object));
  const auto ne = TRY(member<Axes>(object, "ne", 16));
  const auto nb = TRY(member<Axes>(object, "nb", 48));
  const auto source = TRY(member<Address>(object, "view_src", 232));
  const auto data = TRY(member<Address>(object, "data", 248));
  size_t rank = ne.size();
  while (rank > 1 && ne[rank - 1] == 1) --rank;
  Descriptor tensor{.dtype = dtype,
                    .layout = {{ne.rend() - rank, ne.rend()}, {nb.rend() - rank, nb.rend()}},
                    .source = in_program(data)};
  strides_from_bytes(tensor);
  if (tensor.dtype->block_size > 1 && element_count(tensor.layout.shape) > 0) {
    const auto axis = axis_of_blocks(*tensor.dtype, ne, nb, source != 0);
    if (axis) {
      tensor.layout.strides[rank - 1 - *axis] = 1;
    } else {
      tensor.no_values_reason = axis.error().message;
    }
  }
  const Object owner =
      source == 0 ? object : Object(object.program(), {object.value().type, source});
  tensor.device = ggml_device(object.program(), TRY(member<Address>(owner, "buffer", 8)), data);
  if (tensor.device.kind != Device::Kind::other &&
      (TRY(is_repacked(object)) || TRY(is_repacked(owner))))
    tensor.no_values_reason = "its backend keeps the elements in a layout of its own";

  const auto bytes = TRY(member<std::array<char, 64>>(object, "name", 256));
  const std::string_view name(bytes.data(), bytes.size());
  if (name.front() != '\0')
    tensor.marks.others.push_back('"' + printable(name.substr(0, name.find('\0'))) + '"');
  return tensor;
}

}  // namespace

extern const Library ggml{
    "ggml", {{.family = "ggml_tensor", .read = read_ggml_tensor, .is_always_by_pointer = true}}};

}  // namespace tensorpeek
