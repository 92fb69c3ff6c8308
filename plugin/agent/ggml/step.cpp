#include "plugin/agent/ggml/step.h"

#include <algorithm>
#include <cstring>

#include "formatter/array/ggml_dtypes.h"
#include "plugin/agent/origins.h"
#include "plugin/agent/trace_file.h"

namespace tensorpeek::agent::ggml {
namespace {

constexpr auto source_roles =
    std::to_array<std::string_view>({"src[0]", "src[1]", "src[2]", "src[3]", "src[4]", "src[5]",
                                     "src[6]", "src[7]", "src[8]", "src[9]"});

/// Operators are known by name, as their numbers change between releases.
bool is_one_of(const Tensor& node, std::initializer_list<std::string_view> operators) {
  return std::ranges::count(operators, std::string_view(abi().operator_name(&node))) > 0;
}

bool is_fusable(const Tensor& node, const Tensor& next) {
  return (next.src[0] == &node || next.src[1] == &node) && is_one_of(node, {"RMS_NORM"}) &&
         is_one_of(next, {"MUL"}) && is_computed(next) && next.ne == node.ne;
}

/// Whether a source only says where the result goes, or what its shape is.
bool is_destination(const Tensor& node, size_t source) {
  return (source == 0 && is_one_of(node, {"FILL"})) || (source == 1 && is_one_of(node, {"CPY"})) ||
         (source == 2 && is_one_of(node, {"SET_ROWS"}));
}

bool is_attention_mask(const Tensor& node, size_t source) {
  return (source == 1 && is_one_of(node, {"SOFT_MAX"})) ||
         (source == 3 && is_one_of(node, {"FLASH_ATTN_EXT"}));
}

/// Returns the special values among the numbers that the operator itself puts into its result.
SpecialValues constants_of(const Tensor& node) {
  SpecialValues constants{.minus_infinity = is_one_of(node, {"DIAG_MASK_INF"})};
  const int count = is_one_of(node, {"SCALE"}) ? 2 : static_cast<int>(is_one_of(node, {"FILL"}));
  for (int i = 0; i < count; ++i) {
    constants.add(special_values_in(reinterpret_cast<const std::byte*>(&node.op_params[i]),
                                    dtype("float32"), Layout{}));
  }
  return constants;
}

bool share_memory(const Tensor& a, const Tensor& b) {
  return a.data < b.data + abi().byte_count(&b) && b.data < a.data + abi().byte_count(&a);
}

const Tensor& owner_of(const Tensor& tensor) {
  return tensor.view_src != nullptr ? *tensor.view_src : tensor;
}

/// A later graph may have a leaf at the address of this one's node, so the two have different keys.
const void* storage_of(const Tensor& tensor) {
  const Tensor& owner = owner_of(tensor);
  return owner.op == 0 ? static_cast<const void*>(&owner.name) : &owner;
}

bool is_view(const Tensor& node) {
  return is_one_of(node, {"VIEW", "RESHAPE", "PERMUTE", "TRANSPOSE"});
}

bool is_selected(const Tensor& node) {
  return std::ranges::count(node.ne, 0) == 0 &&
         (!abi().selects_nodes || (node.flags & Tensor::compute_flag) != 0);
}

std::string name_of(const Tensor& node) {
  return {node.name.begin(), std::ranges::find(node.name, '\0')};
}

OperatorTraits traits_of(const Tensor& node) {
  return {.only_moves =
              is_one_of(node, {"CPY", "DUP", "CONT", "CONCAT", "PAD", "SET", "SET_ROWS", "FILL"}),
          .may_take_mask = !is_one_of(node, {"MUL_MAT", "MUL_MAT_ID", "RMS_NORM"}),
          .is_elementwise = is_one_of(node, {"ADD", "SUB", "MUL", "DIV", "SQR", "SQRT", "LOG",
                                             "SIN", "COS", "EXP", "SCALE", "GELU", "SILU"})};
}

/// The shape is that of tensorpeek's reader: outermost axis first, without the leading ones.
Operand operand_for(const Tensor& tensor) {
  const Tensor& owner = owner_of(tensor);
  const DType* dtype = find_ggml_dtype(tensor.type);
  Operand operand{.object = &tensor,
                  .storage = storage_of(tensor),
                  .dtype_name = dtype != nullptr ? dtype->name : abi().type_name(tensor.type)};
  size_t rank = tensor.ne.size();
  while (rank > 1 && tensor.ne[rank - 1] == 1) --rank;
  operand.layout = Layout::row_major({tensor.ne.rend() - rank, tensor.ne.rend()});
  operand.is_partial =
      element_count(operand.layout.shape) != owner.ne[0] * owner.ne[1] * owner.ne[2] * owner.ne[3];
  if (dtype == nullptr || dtype->decode == nullptr) {
    operand.hidden_reason = "tensorpeek does not decode the type of its result";
    return operand;
  }
  // A backend sets `extra` when it has reordered the bytes.
  bool is_plain = owner.extra == nullptr && tensor.data != nullptr;
  for (size_t axis = 0; axis < rank; ++axis) {
    operand.layout.strides[rank - 1 - axis] =
        tensor.nb[axis] / dtype->block_bytes * dtype->block_size;
    is_plain &= tensor.nb[axis] % dtype->block_bytes == 0;
  }
  if (dtype->block_size > 1) {
    operand.layout.strides.back() = 1;
    is_plain &= tensor.nb[0] == dtype->block_bytes && tensor.ne[0] % dtype->block_size == 0;
  }
  operand.dtype = dtype;
  operand.data_index =
      static_cast<int64_t>(tensor.view_offs) / dtype->block_bytes * dtype->block_size;
  operand.data = is_plain ? tensor.data : nullptr;
  if (!is_plain) operand.hidden_reason = "its elements are in a layout of the backend's own";
  return operand;
}

/// The result of SET_ROWS is a whole cache, most of which is old or not yet initialised. This
/// replaces it with a copy of the rows that have just been written.
void keep_written_rows(const Tensor& node, Operand& output) {
  const Tensor &rows = *node.src[0], &indices = *node.src[1];
  const size_t row_bytes = abi().row_bytes(node.type, rows.ne[0]);
  const size_t index_bytes = abi().row_bytes(indices.type, 1);
  auto copy =
      std::make_unique_for_overwrite<std::byte[]>(row_bytes * rows.ne[1] * rows.ne[2] * rows.ne[3]);
  std::byte* next = copy.get();
  for (int64_t i3 = 0; i3 < rows.ne[3]; ++i3) {
    for (int64_t i2 = 0; i2 < rows.ne[2]; ++i2) {
      const std::byte* list = indices.data + (i2 % indices.ne[1] * indices.nb[1]) +
                              (i3 % indices.ne[2] * indices.nb[2]);
      const std::byte* matrix = node.data + (i2 * node.nb[2]) + (i3 * node.nb[3]);
      for (int64_t i1 = 0; i1 < rows.ne[1]; ++i1, next += row_bytes) {
        int64_t row = 0;  // ggml has just asserted that it is in range.
        std::memcpy(&row, list + (i1 * indices.nb[0]), std::min(index_bytes, sizeof row));
        std::memcpy(next, matrix + (row * node.nb[1]), row_bytes);
        output.scatter_hash = mixed(output.scatter_hash, row);
      }
    }
  }
  output.copy = std::move(copy);
  output.data = output.copy.get();
  output.layout = Layout::row_major(operand_for(rows).layout.shape);
  output.is_partial = true;
}

}  // namespace

bool is_computed(const Tensor& node) { return node.op != 0 && !is_view(node) && is_selected(node); }

void forget_inputs(const Graph* graph) {
  for (int i = 0, count = abi().node_count(graph); i < count; ++i) {
    for (const Tensor* source : abi().node(graph, i)->src) {
      if (source != nullptr && (owner_of(*source).flags & Tensor::input_flag) != 0)
        forget_origins(storage_of(*source));
    }
  }
}

void trace_view(const Tensor& node) {
  if (!is_view(node) || !is_selected(node) || node.src[0] == nullptr) return;
  Operation operation{.library = "ggml",
                      .name = abi().operator_name(&node),
                      .node = name_of(node),
                      .inputs = {operand_for(*node.src[0])},
                      .outputs = {operand_for(node)}};
  trace_views(operation);
}

Step::Step(const Graph* graph, int index) : first_(abi().node(graph, index)), last_(first_) {
  operation_.library = "ggml";
  operation_.name = abi().operator_name(first_);
  if (index + 1 < abi().node_count(graph) && is_fusable(*first_, *abi().node(graph, index + 1))) {
    last_ = abi().node(graph, index + 1);
    operation_.name.append("+").append(abi().operator_name(last_));
  }
  operation_.node = name_of(*last_);
  operation_.traits = traits_of(*first_);
  operation_.numbers = constants_of(*first_);

  operation_.inputs.reserve(first_->src.size() - std::ranges::count(first_->src, nullptr) + 1);
  for (size_t i = 0; i < first_->src.size(); ++i) {
    if (first_->src[i] == nullptr || is_destination(*first_, i)) continue;
    add_input(*first_->src[i], source_roles[i]);
    operation_.inputs.back().is_mask = is_attention_mask(*first_, i);
  }
  if (last_ != first_) {
    const Tensor* factor = last_->src[last_->src[0] == first_ ? 1 : 0];
    if (factor != first_) add_input(*factor, "weight");
  }
  before_running(operation_);
}

void Step::add_input(const Tensor& source, std::string_view role) {
  Operand& input = operation_.inputs.emplace_back(operand_for(source));
  input.role = role;
  // The allocator makes a node in-place by giving it the memory of a source, with no mark of that.
  input.is_written = share_memory(source, *first_) || share_memory(source, *last_);
}

void Step::finish() {
  Operand& output = operation_.outputs.emplace_back(operand_for(*last_));
  output.is_in_place = last_->view_src != nullptr;
  if (output.data != nullptr && is_one_of(*last_, {"SET_ROWS"})) keep_written_rows(*last_, output);
  const std::optional<Finding> finding = after_running(operation_);
  // If the two nodes were not fused after all, a third may read the first.
  if (last_ != first_) copy_origins(output.storage, storage_of(*first_));
  if (finding) report(operation_, *finding);
}

}  // namespace tensorpeek::agent::ggml
