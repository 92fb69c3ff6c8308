// Describes a ggml_tensor. `node.cpp` has its layout.

#include "formatter/base/text.h"
#include "plugin/libraries/ggml/buffer.h"
#include "plugin/libraries/ggml/operator_names.h"
#include "plugin/libraries/ggml/repacked.h"
#include "plugin/libraries/ggml/tables.h"
#include "plugin/libraries/library.h"
#include "plugin/tensor/sources/storage.h"

namespace tensorpeek {
namespace {

/// Finds the axis along which `nb` steps from one quantisation block to the next. That is axis 0,
/// unless the tensor is a permuted view.
Result<size_t> axis_of_blocks(const GgmlNode& node) {
  const DType& dtype = *node.dtype;
  std::vector<size_t> fits;
  for (size_t axis = 0; axis < (node.view_src != 0 ? node.ne.size() : 1); ++axis) {
    if (node.nb[axis] == dtype.block_bytes && node.ne[axis] % dtype.block_size == 0)
      fits.push_back(axis);
  }
  if (fits.size() == 1) return fits.front();
  return fail("its strides do not tell along which axis the blocks of {} lie", dtype.name);
}

Result<GgmlNode> node_at(const Object& sibling, Address address) {
  return read_ggml_node(Object(sibling.program(), {sibling.value().type, address}));
}

Marks name_mark(const GgmlNode& node) {
  if (node.name.empty()) return {};
  return {.others = {'"' + printable(node.name) + '"'}};
}

/// Gives the lines of `tensor info` that say how the tensor is computed.
Record operator_and_sources(const Object& object, const GgmlNode& node) {
  Record lines;
  if (node.op == 0) return lines;
  const std::string name = ggml_operator_name(object.program(), node);
  lines.line("operator", name.empty() ? fmt::format("number {}", node.op) : name);
  for (size_t i = 0; i < node.src.size(); ++i) {
    if (node.src[i] == 0) continue;
    const auto summary = node_at(object, node.src[i]).map([](const GgmlNode& source) {
      const Header header{
          .dtype = source.dtype, .shape = source.shape(), .marks = name_mark(source)};
      return header.type() + header.flags();
    });
    lines.line(fmt::format("src[{}]", i), summary ? *summary : summary.error().message);
  }
  return lines;
}

Result<Descriptor> read_ggml_tensor(const Object& object) {
  const GgmlNode node = TRY(read_ggml_node(object));
  const Shape shape = node.shape();
  Descriptor tensor{.dtype = node.dtype,
                    .layout = {shape, {node.nb.rend() - std::ssize(shape), node.nb.rend()}},
                    .marks = name_mark(node),
                    .source = in_program(node.data),
                    .details = operator_and_sources(object, node)};
  strides_from_bytes(tensor);
  if (tensor.dtype->block_size > 1 && element_count(shape) > 0) {
    if (const auto axis = axis_of_blocks(node)) {
      tensor.layout.strides[shape.size() - 1 - *axis] = 1;
    } else {
      tensor.no_values_reason = axis.error().message;
    }
  }
  const GgmlNode owner = node.view_src == 0 ? node : TRY(node_at(object, node.view_src));
  tensor.device = ggml_device(object.program(), owner.buffer, node.data);
  if (tensor.device.kind == Device::Kind::other) return tensor;
  add_codebook(object.program(), tensor);
  // A backend sets `extra` when it reorders a tensor's bytes, as the CPU backend does for weights.
  if (node.extra == 0 && owner.extra == 0) return tensor;
  if (object.value().origin == Value::Origin::saved) return elements_not_kept();
  if (const auto plain = before_repacking(object.program(), node, owner)) {
    tensor.source = *plain;
    tensor.marks.others.emplace_back("repacked");
    tensor.details.line("repacked", true);
  } else {
    tensor.no_values_reason = plain.error().message;
  }
  return tensor;
}

}  // namespace

extern const Library ggml{
    "ggml", {{.family = "ggml_tensor", .read = read_ggml_tensor, .is_always_by_pointer = true}}};

}  // namespace tensorpeek
