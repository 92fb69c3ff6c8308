// DiagonalMatrix, DiagonalWrapper                                  { Vector m_diagonal; }
// TriangularView, SelfAdjointView, SparseSelfAdjointView <_, Mode> { m_matrix; }
// Reshaped <_, Rows, Cols, Order> { m_xpr; m_rows, m_cols; and T* m_data, if it maps the elements }
// AngleAxis                       { Vector3 m_axis; T m_angle; }

#include "plugin/libraries/eigen/forms.h"

#include <algorithm>

#include "plugin/libraries/describe.h"
#include "plugin/libraries/eigen/dialects.h"
#include "plugin/libraries/eigen/sparse.h"
#include "plugin/target/type_name.h"
#include "plugin/tensor/math/views.h"
#include "plugin/tensor/sources/computed.h"
#include "plugin/tensor/sources/storage.h"

namespace tensorpeek {
namespace {

/// Says where an element of a form comes from.
struct Pick {
  enum class Kind : uint8_t { stored, conjugate, zero, one };

  Kind kind;
  int64_t index = 0;  // a flat index of the nested matrix
};

using Picker = std::function<Pick(int64_t row, int64_t column)>;

class PickedSource : public ComputedSource {
 public:
  PickedSource(Descriptor nested, int64_t columns, Picker pick)
      : nested_(std::move(nested)), columns_(columns), pick_(std::move(pick)) {}

 private:
  std::vector<const Descriptor*> parts() const override { return {&nested_}; }

  Result<void> compute(PartReader& read, std::span<const int64_t> indices,
                       Reading& out) const override {
    const Element one = nested_.dtype->is_floating() ? Element{.real = 1} : Element{.integer = 1};
    std::vector<int64_t> wanted;
    std::vector<std::pair<size_t, bool>> targets;
    for (size_t i = 0; i < indices.size(); ++i) {
      const auto [kind, index] = pick_(indices[i] / columns_, indices[i] % columns_);
      if (kind == Pick::Kind::one) out.sample.elements[i] = one;
      if (kind == Pick::Kind::one || kind == Pick::Kind::zero) continue;
      wanted.push_back(index);
      targets.emplace_back(
          i, kind == Pick::Kind::conjugate && nested_.dtype->kind == DType::Kind::complex);
    }
    const Sample values = TRY(read.values(nested_, wanted));
    for (size_t i = 0; i < targets.size(); ++i) {
      const auto [target, is_conjugated] = targets[i];
      out.sample.elements[target] = values.elements[i];
      if (is_conjugated) out.sample.elements[target].imag = -values.elements[i].imag;
      if (!values.is_readable(i)) out.mark_unreadable(target);
    }
    return {};
  }

  Descriptor nested_;
  int64_t columns_;
  Picker pick_;
};

Descriptor picked(const Descriptor& nested, const Shape& shape, Picker pick,
                  std::string mark = {}) {
  Descriptor form{.dtype = nested.dtype,
                  .layout = Layout::row_major(shape),
                  .device = nested.device,
                  .source = std::make_shared<PickedSource>(nested, shape[1], std::move(pick)),
                  .no_values_reason = nested.no_values_reason};
  if (!mark.empty()) form.marks.others.push_back(std::move(mark));
  return form;
}

/// Reads a member as a tensor of two axes, even if it is a vector.
Result<Descriptor> nested_matrix(const Object& form, std::string_view member) {
  Descriptor matrix = TRY(describe(TRY(form.member(member))));
  auto& [shape, strides, offset] = matrix.layout;
  if (shape.size() == 1) {
    const int axis = matrix.orientation == Orientation::row ? 0 : 1;
    shape.insert(shape.begin() + axis, 1);
    strides.insert(strides.begin() + axis, 0);
  }
  if (shape.size() != 2) return fail("expected a matrix in it, found {}", matrix.header().type());
  return matrix;
}

Result<Descriptor> read_diagonal_matrix(const Object& form) {
  const Descriptor diagonal = TRY(describe(TRY(form.member("m_diagonal"))));
  if (diagonal.layout.rank() != 1)
    return fail("expected a vector of numbers as its diagonal, found {}", diagonal.header().type());
  const int64_t size = diagonal.layout.shape[0];
  const auto pick = [](int64_t row, int64_t column) {
    return Pick{row == column ? Pick::Kind::stored : Pick::Kind::zero, row};
  };
  return picked(diagonal, {size, size}, pick, "diagonal_matrix");
}

/// The `Mode` of a triangular or self-adjoint view.
struct Triangle {
  int64_t bits;

  bool has_lower() const { return (bits & 1) != 0; }
  bool has_upper() const { return (bits & 2) != 0; }
  bool has_unit_diagonal() const { return (bits & 4) != 0; }
  bool has_zero_diagonal() const { return (bits & 8) != 0; }
  bool holds(int64_t row, int64_t column) const {
    return row == column || (row > column ? has_lower() : has_upper());
  }
};

Result<Descriptor> read_triangular(const Object& form) {
  const Descriptor matrix = TRY(nested_matrix(form, "m_matrix"));
  const Triangle mode{TRY(template_constant(form.type().name(), 1))};
  if (mode.has_lower() == mode.has_upper())
    return fail("expected the mode Lower or Upper, found {}", mode.bits);
  const auto pick = [mode, columns = matrix.layout.shape[1]](int64_t row, int64_t column) -> Pick {
    if (row == column && mode.has_unit_diagonal()) return {Pick::Kind::one};
    if (!mode.holds(row, column) || (row == column && mode.has_zero_diagonal()))
      return {Pick::Kind::zero};
    return {Pick::Kind::stored, (row * columns) + column};
  };
  return picked(matrix, matrix.layout.shape, pick, "triangular_view");
}

Result<Descriptor> read_self_adjoint(const Object& form) {
  const Descriptor matrix = TRY(nested_matrix(form, "m_matrix"));
  const Triangle mode{TRY(template_constant(form.type().name(), 1))};
  const Shape& shape = matrix.layout.shape;
  if (shape[0] != shape[1])
    return fail("expected a self-adjoint view of a square matrix, found {}", bracketed(shape));
  const auto pick = [mode, size = shape[0]](int64_t row, int64_t column) -> Pick {
    if (mode.holds(row, column)) return {Pick::Kind::stored, (row * size) + column};
    return {Pick::Kind::conjugate, (column * size) + row};
  };
  return picked(matrix, shape, pick, "self_adjoint_view");
}

/// Reads the rows or the columns, which are a member only if the type does not fix them.
Result<int64_t> reshaped_size(const Object& form, size_t argument, std::string_view member) {
  const int64_t fixed = TRY(template_constant(form.type().name(), argument));
  return fixed >= 0 ? fixed : TRY(form.member(member)).integer("m_value");
}

Result<Descriptor> reshaped_matrix(const Object& form, const Descriptor& matrix) {
  const Shape shape{TRY(reshaped_size(form, 1, "m_rows")), TRY(reshaped_size(form, 2, "m_cols"))};
  const Shape& from = matrix.layout.shape;
  const int64_t count = element_count(from);
  const bool is_mapped = static_cast<bool>(form.type().field("m_data"));
  const int64_t mapped = is_mapped ? TRY(form.integer("m_data")) : 0;
  const auto first = program_address(matrix, matrix.layout.offset);
  if (std::min(shape[0], shape[1]) < 0 || element_count(shape) != count ||
      (count > 0 && is_mapped && first && static_cast<Address>(mapped) != *first)) {
    return fail(
        "a view of shape {} does not match its matrix: that was resized, moved or destroyed",
        bracketed(shape));
  }

  const bool by_rows = TRY(template_constant(form.type().name(), 3)) == 1;
  if ((by_rows ? matrix : transposed(matrix)).layout.is_row_major()) {
    Descriptor view = matrix;
    view.layout = by_rows ? Layout::row_major(shape) : Layout::column_major(shape);
    view.layout.offset = matrix.layout.offset;
    return view;
  }
  // Eigen's releases disagree on the outer stride of such a view.
  if (mapped && TRY(template_constant(form.type().name(), by_rows ? 1 : 2)) != 1)
    return fail("it maps a vector whose elements are not adjacent: print that vector");
  return picked(matrix, shape, [=](int64_t row, int64_t column) -> Pick {
    if (by_rows) return {Pick::Kind::stored, (row * shape[1]) + column};
    const int64_t number = (column * shape[0]) + row;
    return {Pick::Kind::stored, (number % from[0] * from[1]) + (number / from[0])};
  });
}

Result<Descriptor> read_reshaped(const Object& form) {
  const Descriptor matrix = TRY(nested_matrix(form, "m_xpr"));
  Descriptor view = TRY(reshaped_matrix(form, matrix));
  view.dialect = matrix.dialect;
  view.orientation = Orientation::none;
  for (const size_t axis : {0, 1}) {
    if (TRY(template_constant(form.type().name(), 2 - axis)) != 1) continue;
    view.layout = {{view.layout.shape[axis]}, {view.layout.strides[axis]}, view.layout.offset};
    view.orientation = axis == 0 ? Orientation::column : Orientation::row;
    break;
  }
  return view;
}

Result<Descriptor> read_angle_axis(const Object& rotation) {
  const Object axis = TRY(rotation.member("m_axis"));
  const Object angle = TRY(rotation.member("m_angle"));
  if (static_cast<int64_t>(angle.value().address - axis.value().address) != 3 * angle.type().size())
    return fail("expected the angle straight after the axis, found padding between them");
  const Value& first = axis.value();
  return Descriptor{
      .dtype = TRY(element_dtype(angle.value().type)),
      .layout = Layout::row_major({4}),
      .marks = {.others = {"angle_axis(x,y,z,angle)"}},
      .source = first.held ? in_debugger(first.held, first.address) : in_program(first.address),
      .dialect = &eigen_rotation};
}

Result<void> check_scalar_argument(const Type& type) {
  // The reader reports an incomplete type, with advice on compiler flags.
  if (type.size() != 0) TRY(element_dtype(type.template_argument(0)));
  return {};
}

}  // namespace

std::vector<TensorType> eigen_forms() {
  return {{"Eigen::DiagonalMatrix", read_diagonal_matrix, nullptr, "m_diagonal"},
          {"Eigen::DiagonalWrapper", read_diagonal_matrix, nullptr, "m_diagonal"},
          {"Eigen::TriangularView", read_triangular, nullptr, "m_matrix"},
          {"Eigen::SelfAdjointView", read_self_adjoint, nullptr, "m_matrix"},
          {"Eigen::SparseSelfAdjointView", read_self_adjoint, nullptr, "m_matrix"},
          {"Eigen::Reshaped", read_reshaped, nullptr, "m_xpr"},
          {"Eigen::AngleAxis", read_angle_axis, check_scalar_argument},
          {"Eigen::SparseVector", read_eigen_sparse_vector, check_scalar_argument}};
}

}  // namespace tensorpeek
