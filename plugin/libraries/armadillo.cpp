// Mat, Col, Row  { uword n_rows, n_cols; T* mem; }            column-major
// Cube           { uword n_rows, n_cols, n_slices; T* mem; }  one such matrix after another
// subview        { Mat& m; uword aux_row1, aux_col1, n_rows, n_cols; }
// subview_cube   { Cube& m; uword aux_row1, aux_col1, aux_slice1, n_rows, n_cols, n_slices; }
// diagview       { Mat& m; uword row_offset, col_offset, n_elem; }

#include "plugin/libraries/element_buffer.h"
#include "plugin/libraries/library.h"

namespace tensorpeek {
namespace {

const Dialect armadillo_dialect{
    "Armadillo",
    Dialect::Product::matrix,
    {{"t", "adjoint"}, {"st", "t"}, {"i", "inv"}, {"diag", "diagonal"}, {"reshape", ""}}};
const Dialect cube_dialect{"Armadillo",
                           Dialect::Product::unknown,
                           {{"()", "cube_element"}, {"row", ""}, {"col", ""}, {"reshape", ""}}};

/// Reads one integer member for each axis. A cube's slices are its first axis.
Result<Shape> per_axis(const Object& object, std::string_view slices, std::string_view rows,
                       std::string_view columns) {
  Shape numbers{TRY(object.integer(rows)), TRY(object.integer(columns))};
  if (object.type().field(slices)) numbers.insert(numbers.begin(), TRY(object.integer(slices)));
  return numbers;
}

Result<Shape> shape_of(const Object& object) {
  return per_axis(object, "n_slices", "n_rows", "n_cols");
}

Result<Descriptor> read_dense(const Object& object) {
  Layout layout{TRY(shape_of(object))};
  const Shape matrix(layout.shape.end() - 2, layout.shape.end());
  layout.strides = Layout::column_major(matrix).strides;
  if (layout.rank() == 3) layout.strides.insert(layout.strides.begin(), element_count(matrix));
  Descriptor tensor = TRY(stored_in(TRY(object.member("mem")), layout));
  if (layout.rank() == 3) tensor.dialect = &cube_dialect;
  return tensor;
}

/// Describes the block of the parent `view.m` that starts at the index `first`.
Result<Descriptor> read_part(const Object& view, const Shape& first, const Shape& shape) {
  Descriptor tensor = TRY(validate(view.program(), TRY(read_dense(TRY(view.member("m"))))));
  Layout& layout = tensor.layout;
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    if (first[axis] < 0 || shape[axis] < 0 || shape[axis] > layout.shape[axis] - first[axis]) {
      return fail("a view of shape {} from {} does not fit in {}: that was resized or destroyed",
                  bracketed(shape), bracketed(first), bracketed(layout.shape));
    }
    if (element_count(shape) > 0) layout.offset += first[axis] * layout.strides[axis];
  }
  layout.shape = shape;
  return tensor;
}

Result<Descriptor> read_subview(const Object& view) {
  return read_part(view, TRY(per_axis(view, "aux_slice1", "aux_row1", "aux_col1")),
                   TRY(shape_of(view)));
}

Result<Descriptor> read_diagview(const Object& view) {
  const int64_t size = TRY(view.integer("n_elem"));
  Descriptor tensor = TRY(read_part(
      view, {TRY(view.integer("row_offset")), TRY(view.integer("col_offset"))}, {size, size}));
  tensor.layout = {{size}, {size > 1 ? tensor.layout.strides[1] + 1 : 1}, tensor.layout.offset};
  tensor.orientation = Orientation::column;
  return tensor;
}

/// Reads a row or column vector as a matrix, and then keeps only the axis `Axis`.
template <auto Read, size_t Axis>
Result<Descriptor> read_vector(const Object& object) {
  Descriptor tensor = TRY(Read(object));
  const auto [shape, strides, offset] = tensor.layout;
  tensor.layout = {{element_count(shape)}, {strides[Axis]}, offset};
  tensor.orientation = Axis == 0 ? Orientation::column : Orientation::row;
  return tensor;
}

}  // namespace

extern const Library armadillo{"armadillo",
                               {{"arma::Mat", read_dense},
                                {"arma::Col", read_vector<read_dense, 0>},
                                {"arma::Row", read_vector<read_dense, 1>},
                                {"arma::Cube", read_dense},
                                {"arma::Mat::fixed", read_dense},
                                {"arma::Col::fixed", read_vector<read_dense, 0>},
                                {"arma::Row::fixed", read_vector<read_dense, 1>},
                                {"arma::Cube::fixed", read_dense},
                                {"arma::subview", read_subview},
                                {"arma::subview_cols", read_subview},
                                {"arma::subview_col", read_vector<read_subview, 0>},
                                {"arma::subview_row", read_vector<read_subview, 1>},
                                {"arma::subview_cube", read_subview},
                                {"arma::diagview", read_diagview},
                                expression_base("arma::Base", 1),
                                expression_base("arma::BaseCube", 1)},
                               {},
                               {},
                               {&armadillo_dialect, &cube_dialect}};

}  // namespace tensorpeek
