// ggml_tensor { ggml_type type; buffer; int64_t ne[4]; size_t nb[4]; ...; ggml_tensor* view_src;
//               size_t view_offs; void* data; char name[]; void* extra; }
// `ne` is innermost first, `nb` counts bytes, and `data` includes a view's offset.

#include <array>

#include "formatter/text.h"
#include "plugin/libraries/byte_strides.h"
#include "plugin/libraries/ggml_types.h"
#include "plugin/libraries/library.h"

namespace tensorpeek {
namespace {

using Axes = std::array<int64_t, 4>;

/// A program that only passes the pointer on has no members for it in its debug information.
template <class T>
Result<T> member(const Object& tensor, std::string_view name, int64_t usual_offset) {
  const auto field = tensor.type().field(name);
  return tensor.read<T>(field ? field->offset : usual_offset);
}

/// Along one axis, `nb` steps from block to block. A permutation may have moved it from the first.
Result<size_t> axis_of_blocks(const DType& dtype, const Axes& ne, const Axes& nb, bool is_view) {
  std::vector<size_t> fits;
  for (size_t axis = 0; axis < (is_view ? ne.size() : 1); ++axis) {
    if (nb[axis] == dtype.block_bytes && ne[axis] % dtype.block_size == 0) fits.push_back(axis);
  }
  if (fits.size() == 1) return fits.front();
  return fail("its strides do not tell along which axis the blocks of {} lie", dtype.name);
}

/// Backends that reorder the bytes of a tensor, as the CPU's does with weights, mark it so.
Result<bool> is_repacked(const Object& tensor) {
  return TRY(member<Address>(tensor, "extra", 320)) != 0;
}

Result<Descriptor> read(const Object& object) {
  const auto ne = TRY(member<Axes>(object, "ne", 16));
  const auto nb = TRY(member<Axes>(object, "nb", 48));
  const auto source = TRY(member<Address>(object, "view_src", 232));
  size_t rank = ne.size();
  while (rank > 1 && ne[rank - 1] == 1) --rank;
  Descriptor tensor{.dtype = TRY(ggml_dtype(TRY(member<int32_t>(object, "type", 0)))),
                    .layout = {{ne.rend() - rank, ne.rend()}, {nb.rend() - rank, nb.rend()}},
                    .data = TRY(member<Address>(object, "data", 248))};
  strides_from_bytes(tensor);
  if (tensor.dtype->block_size > 1 && element_count(tensor.layout.shape) > 0) {
    const auto axis = axis_of_blocks(*tensor.dtype, ne, nb, source != 0);
    if (axis) {
      tensor.layout.strides[rank - 1 - *axis] = 1;
    } else {
      tensor.absence = axis.error().message;
    }
  }
  if (TRY(is_repacked(object)) ||
      (source != 0 && TRY(is_repacked({object.program(), {object.value().type, source}})))) {
    tensor.absence = "its backend keeps the elements in a layout of its own";
  }

  const auto bytes = TRY(member<std::array<char, 64>>(object, "name", 256));
  const std::string_view name(bytes.data(), bytes.size());
  if (name.front() != '\0')
    tensor.marks.others.push_back('"' + printable(name.substr(0, name.find('\0'))) + '"');
  return tensor;
}

}  // namespace

extern const Library ggml{"ggml", {{"ggml_tensor", read}}};

}  // namespace tensorpeek
