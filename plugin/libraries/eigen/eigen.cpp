// Matrix, Array <T, Rows, Cols, Options>
//                              { { T* or { T array[]; } m_data; m_rows, m_cols; } m_storage; }
// Map, Ref <Plain, _, Stride>  { T* m_data; m_rows, m_cols; { m_outer, m_inner; } m_stride; }
// Block <Nested, Rows, Cols>   { T* m_data; m_rows, m_cols; Nested m_xpr; }
// Transpose, Transform         { m_matrix; }
// Diagonal                     { m_matrix; m_index; }
// Quaternion                   { m_coeffs; }
// Tensor <T, Rank, Options>    { { T* m_data; m_dimensions; } m_storage; }
// TensorMap <Plain>            { T* m_data; m_dimensions; }
// A size that is known at compile time appears only in the type's name. Bit 0 of Options is set for
// row-major order.

#include <algorithm>
#include <array>

#include "plugin/libraries/arrays/contents.h"
#include "plugin/libraries/eigen/dialects.h"
#include "plugin/libraries/eigen/forms.h"
#include "plugin/libraries/eigen/sparse.h"
#include "plugin/libraries/element_buffer.h"
#include "plugin/libraries/library.h"
#include "plugin/target/type_name.h"
#include "plugin/tensor/sources/storage.h"

namespace tensorpeek {
namespace {

constexpr int64_t dynamic = -1;

/// The result of reading an Eigen expression. A vector keeps both axes until `read_eigen` drops
/// one, so that blocks and transposes can treat it as a matrix.
struct DecodedExpression {
  Descriptor tensor;
  std::optional<size_t> unit_axis;  // for a vector, the axis whose size is fixed at 1
};

/// Says how to read one of Eigen's class templates.
struct ExpressionType {
  std::string_view family;
  Result<DecodedExpression> (*read)(const Object&);
  /// `nested` names the member that holds or refers to another expression. If there is none,
  /// `elements` names the pointer to the elements, in the types that only map them.
  std::string_view nested, elements;
};

Result<DecodedExpression> read_expression(const Object& object);

/// Returns the axis whose size is fixed at 1, if any. Template arguments 1 and 2 of the type must
/// be its rows and columns.
Result<std::optional<size_t>> unit_axis_of(std::string_view name) {
  if (TRY(template_constant(name, 2)) == 1) return 1;
  if (TRY(template_constant(name, 1)) == 1) return 0;
  return std::nullopt;
}

Result<Layout> dense_layout(Shape shape, std::string_view name, size_t options_argument) {
  const bool row_major = (TRY(template_constant(name, options_argument)) & 1) != 0;
  return row_major ? Layout::row_major(std::move(shape)) : Layout::column_major(std::move(shape));
}

/// Reads a `variable_if_dynamic<Index, N>`, which has a member only if N is dynamic.
Result<int64_t> read_variable_if_dynamic(const Object& object, std::string_view path) {
  const Object member = TRY(object.member(path));
  return member.type().field("m_value") ? member.integer("m_value")
                                        : template_constant(member.type().name(), 1);
}

Result<DecodedExpression> read_plain(const Object& matrix) {
  const std::string& name = matrix.type().name();
  const Object storage = TRY(matrix.member("m_storage"));
  Shape shape{TRY(template_constant(name, 1)), TRY(template_constant(name, 2))};
  if (shape[0] == dynamic) shape[0] = TRY(storage.integer("m_rows"));
  if (shape[1] == dynamic) shape[1] = TRY(storage.integer("m_cols"));
  const Layout layout = TRY(dense_layout(shape, name, 3));
  // An empty matrix may have no m_data.
  if (element_count(shape) == 0) {
    Descriptor empty = TRY(array_of(matrix.type().template_argument(0)));
    empty.layout = layout;
    return DecodedExpression{empty, TRY(unit_axis_of(name))};
  }
  return DecodedExpression{
      TRY(stored_in(TRY(any_member(storage, {"m_data.array", "m_data"})), layout)),
      TRY(unit_axis_of(name))};
}

Result<Shape> mapped_shape(const Object& map) {
  return Shape{TRY(read_variable_if_dynamic(map, "m_rows")),
               TRY(read_variable_if_dynamic(map, "m_cols"))};
}

/// Reads a stride of a Map. A stride of 0 in the type stands for the default, `usual`.
Result<int64_t> stride(const Object& map, std::string_view path, int64_t usual) {
  const bool stated = TRY(template_constant(TRY(map.member(path)).type().name(), 1)) != 0;
  return stated ? read_variable_if_dynamic(map, path) : usual;
}

Result<DecodedExpression> read_map(const Object& map) {
  const std::string_view plain = template_argument_of(map.type().name(), 0);
  const size_t inner = TRY(template_constant(plain, 3)) & 1;
  Layout layout{TRY(mapped_shape(map)), {0, 0}};
  layout.strides[inner] = TRY(stride(map, "m_stride.m_inner", 1));
  int64_t packed = 0;
  if (__builtin_mul_overflow(layout.shape[inner], layout.strides[inner], &packed))
    return fail("its inner stride of {} reaches beyond any address", layout.strides[inner]);
  layout.strides[1 - inner] = TRY(stride(map, "m_stride.m_outer", packed));
  return DecodedExpression{TRY(stored_in(TRY(map.member("m_data")), layout)),
                           TRY(unit_axis_of(plain))};
}

/// Returns true if the block still lies inside its matrix. The block's strides are taken from the
/// matrix, so they are wrong if the matrix has since been resized or moved.
bool is_inside(const Descriptor& block, const Descriptor& matrix) {
  if (element_count(block.layout.shape) == 0) return true;
  const auto inner = reach(block.layout);
  const auto outer = element_count(matrix.layout.shape) > 0 ? reach(matrix.layout) : std::nullopt;
  if (!inner || !outer) return false;
  const auto lowest = program_address(block, inner->lowest);
  const auto start = program_address(matrix, outer->lowest);
  if (!lowest || !start) return true;  // The debugger's own copies have no addresses to compare.
  return lowest >= start &&
         program_address(block, inner->highest) <= program_address(matrix, outer->highest);
}

Result<DecodedExpression> read_block(const Object& block) {
  const DecodedExpression whole = TRY(read_expression(TRY(block.member("m_xpr"))));
  const Layout layout{TRY(mapped_shape(block)), whole.tensor.layout.strides};
  const Descriptor tensor = TRY(stored_in(TRY(block.member("m_data")), layout));
  if (!is_inside(tensor, whole.tensor))
    return fail("a block of shape {} is not in its matrix: that was resized, moved or destroyed",
                bracketed(layout.shape));
  return DecodedExpression{tensor, TRY(unit_axis_of(block.type().name()))};
}

/// A VectorBlock has no members of its own, and its only base class is a Block.
Result<DecodedExpression> read_vector_block(const Object& block) {
  TRY(block.member("m_xpr"));
  return read_block(block.part(0, block.type().fields().front().type));
}

Result<DecodedExpression> read_transpose(const Object& transpose) {
  DecodedExpression decoded = TRY(read_expression(TRY(transpose.member("m_matrix"))));
  std::ranges::reverse(decoded.tensor.layout.shape);
  std::ranges::reverse(decoded.tensor.layout.strides);
  if (decoded.unit_axis) decoded.unit_axis = 1 - *decoded.unit_axis;
  return decoded;
}

Result<DecodedExpression> read_diagonal(const Object& diagonal) {
  DecodedExpression decoded = TRY(read_expression(TRY(diagonal.member("m_matrix"))));
  // Structs cannot be validated. Bytes in their place are enough to rule out an overflow below.
  const DType* own = decoded.tensor.dtype;
  if (decoded.tensor.element) decoded.tensor.dtype = &dtype("uint8");
  decoded.tensor = TRY(validate(diagonal.program(), decoded.tensor));
  decoded.tensor.dtype = own;
  auto& [shape, strides, offset] = decoded.tensor.layout;
  const int64_t index = TRY(read_variable_if_dynamic(diagonal, "m_index"));
  if (index < -shape[0] || index > shape[1])
    return fail("a matrix of shape {} has no diagonal {}", bracketed(shape), index);
  const int64_t row = std::max<int64_t>(-index, 0);
  const int64_t column = std::max<int64_t>(index, 0);
  shape = {std::min(shape[0] - row, shape[1] - column), 1};
  if (decoded.tensor.no_values_reason.empty() && shape[0] > 0) {
    offset += (row * strides[0]) + (column * strides[1]);
    strides = {shape[0] > 1 ? strides[0] + strides[1] : 1, 0};
  }
  decoded.unit_axis = 1;
  return decoded;
}

Result<DecodedExpression> read_wrapper(const Object& wrapper) {
  return read_expression(TRY(any_member(wrapper, {"m_expression", "m_matrix"})));
}

Result<DecodedExpression> read_quaternion(const Object& quaternion) {
  DecodedExpression decoded = TRY(read_expression(TRY(quaternion.member("m_coeffs"))));
  decoded.tensor.marks.others.emplace_back("quaternion(x,y,z,w)");
  return decoded;
}

/// Reads a tensor from its storage. `plain` is the name of a Tensor<T, Rank, Options> or a
/// TensorFixedSize<T, Sizes<...>, Options>.
Result<DecodedExpression> tensor_in(const Object& storage, std::string_view plain) {
  Shape shape;
  if (family_of(plain) == "Eigen::TensorFixedSize") {
    shape = TRY(template_constants(template_argument_of(plain, 1)));
  } else if (TRY(template_constant(plain, 1)) > 0) {
    const Object sizes = TRY(any_member(
        storage, {"m_dimensions.values", "m_dimensions._M_elems", "m_dimensions.__elems_"}));
    shape = TRY(integers_of(TRY(as_sequence(sizes))));
  }
  return DecodedExpression{
      TRY(stored_in(TRY(storage.member("m_data")), TRY(dense_layout(shape, plain, 2))))};
}

Result<DecodedExpression> read_tensor(const Object& tensor) {
  return tensor_in(TRY(tensor.member("m_storage")), tensor.type().name());
}

Result<DecodedExpression> read_tensor_map(const Object& map) {
  return tensor_in(map, template_argument_of(map.type().name(), 0));
}

Result<DecodedExpression> read_sparse(const Object& matrix) {
  return DecodedExpression{TRY(read_eigen_sparse(matrix))};
}

// A Map or Ref is listed with the family that it maps.
constexpr auto expression_types = std::to_array<ExpressionType>({
    {"Eigen::Matrix", read_plain},
    {"Eigen::Array", read_plain},
    {"Eigen::Map<Eigen::Matrix>", read_map, {}, "m_data"},
    {"Eigen::Map<Eigen::Array>", read_map, {}, "m_data"},
    {"Eigen::Ref<Eigen::Matrix>", read_map, {}, "m_data"},
    {"Eigen::Ref<Eigen::Array>", read_map, {}, "m_data"},
    {"Eigen::Block", read_block, "m_xpr"},
    {"Eigen::VectorBlock", read_vector_block, "m_xpr"},
    {"Eigen::Transpose", read_transpose, "m_matrix"},
    {"Eigen::Diagonal", read_diagonal, "m_matrix"},
    {"Eigen::ArrayWrapper", read_wrapper, "m_expression"},
    {"Eigen::MatrixWrapper", read_wrapper, "m_expression"},
    {"Eigen::Transform", read_wrapper, "m_matrix"},
    {"Eigen::Quaternion", read_quaternion, "m_coeffs"},
    {"Eigen::Map<Eigen::Quaternion>", read_quaternion, "m_coeffs"},
    {"Eigen::Tensor", read_tensor},
    {"Eigen::TensorFixedSize", read_tensor},
    {"Eigen::TensorMap", read_tensor_map, {}, "m_data"},
    {"Eigen::SparseMatrix", read_sparse},
    {"Eigen::Map<Eigen::SparseMatrix>", read_sparse, {}, "m_values"},
    {"Eigen::MappedSparseMatrix", read_sparse, {}, "m_values"},
    {"Eigen::Ref<Eigen::SparseMatrix>", read_sparse, {}, "m_values"},
});

Result<const ExpressionType*> expression_type_of(const Type& type) {
  std::string family = type.family();
  if (family == "Eigen::Map" || family == "Eigen::Ref")
    family += fmt::format("<{}>", family_of(template_argument_of(type.name(), 0)));
  const auto* entry = std::ranges::find(expression_types, family, &ExpressionType::family);
  if (entry != expression_types.end()) return entry;
  return lazy_expression(family);
}

Result<void> check_eigen(const Type& type) {
  const ExpressionType& entry = *TRY(expression_type_of(type));
  // The reader reports an incomplete type, with advice on compiler flags.
  if (type.size() == 0) return {};
  if (entry.nested.empty()) {
    const auto pointer = entry.elements.empty() ? std::nullopt : type.field(entry.elements);
    const TypePtr element = pointer ? pointer->type->target() : type.template_argument(0);
    // A matrix of matrices would pass for one of numbers where its methods are looked up.
    const bool is_nested = element && expression_type_of(*element);
    if (entry.read != read_sparse && !is_nested) return check_elements(element);
    TRY(element_dtype(element));
    return {};
  }
  const auto member = type.field(entry.nested);
  if (!member) return lazy_expression(type.family());
  const TypePtr nested = member->type->target() ? member->type->target() : member->type;
  if (TRY(expression_type_of(*nested))->read == read_sparse) return lazy_expression(type.family());
  return check_eigen(*nested);
}

/// Each nested expression is checked to be alive, because a view may outlive its matrix.
Result<DecodedExpression> read_expression(const Object& object) {
  return TRY(expression_type_of(object.type()))->read(TRY(object.alive()));
}

/// A view is of the same kind as the type that it views, which is its first template argument.
const Dialect* dialect_of(std::string_view type) {
  const std::string family = family_of(type);
  if (family == "Eigen::Array" || family == "Eigen::ArrayWrapper") return &eigen_array;
  if (family == "Eigen::Quaternion") return &eigen_quaternion;
  if (family.starts_with("Eigen::Tensor")) return &eigen_tensor;
  const std::string_view viewed = template_argument_of(type, 0);
  return family == "Eigen::MatrixWrapper" || !viewed.starts_with("Eigen::") ? &eigen_matrix
                                                                            : dialect_of(viewed);
}

Result<Descriptor> read_eigen(const Object& object) {
  auto [tensor, unit_axis] = TRY(read_expression(object));
  tensor.dialect = dialect_of(object.type().name());
  if (unit_axis) {
    const size_t axis = 1 - *unit_axis;
    tensor.layout.shape = {tensor.layout.shape[axis]};
    tensor.layout.strides = {tensor.layout.strides[axis]};
    tensor.orientation = axis == 0 ? Orientation::column : Orientation::row;
  }
  return tensor;
}

std::vector<TensorType> types() {
  std::vector<TensorType> all = eigen_forms();
  for (const ExpressionType& entry : expression_types)
    all.push_back({family_of(entry.family), read_eigen, check_eigen});
  for (const std::string_view base :
       {"EigenBase", "DenseBase", "MatrixBase", "ArrayBase", "PlainObjectBase", "QuaternionBase",
        "SparseMatrixBase", "TensorBase"})
    all.push_back(expression_base(fmt::format("Eigen::{}", base)));
  return all;
}

}  // namespace

extern const Library eigen{"eigen",
                           types(),
                           {{{"Eigen::bfloat16", "bfloat16"}, {"Eigen::half", "float16"}}},
                           {},
                           {&eigen_matrix, &eigen_array, &eigen_tensor}};

}  // namespace tensorpeek
