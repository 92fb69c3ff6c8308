// SparseMatrix <T, Options> { Index m_outerSize, m_innerSize; I* m_outerIndex, m_innerNonZeros;
//                             { T* m_values; I* m_indices; Index m_allocatedSize; } m_data; }
// Map, Ref <SparseMatrix>   { Index m_outerSize, m_innerSize; I* m_outerIndex, m_innerNonZeros;
//                             T* m_values; I* m_innerIndices; }
// SparseVector <T, Options> { { T* m_values; I* m_indices; Index m_size; } m_data; Index m_size; }
// m_innerNonZeros is null in a compressed matrix. Bit 0 of Options is set for row-major order.

#include "plugin/libraries/eigen/sparse.h"

#include "plugin/libraries/element_buffer.h"
#include "plugin/target/type_name.h"
#include "plugin/tensor/math/values.h"
#include "plugin/tensor/sparse/sparse.h"

namespace tensorpeek {

Result<Descriptor> read_eigen_sparse(const Object& matrix) {
  const bool owns = matrix.type().family() == "Eigen::SparseMatrix";
  const std::string_view name = matrix.type().name();
  const bool has_own_options = matrix.type().family().ends_with("SparseMatrix");
  const bool by_rows =
      (TRY(template_constant(has_own_options ? name : template_argument_of(name, 0), 1)) & 1) != 0;
  const int64_t lines = TRY(matrix.integer("m_outerSize"));
  const int64_t length = TRY(matrix.integer("m_innerSize"));
  if (lines < 0 || lines > std::numeric_limits<int64_t>::max() / 16)
    return fail("corrupt sparse matrix: its outer size is {}", lines);

  const auto array = [&](std::string_view path, int64_t size) -> Result<Descriptor> {
    return stored_in(TRY(matrix.member(path)), Layout::row_major({size}));
  };
  // A Map does not store the size of its arrays, but the last outer index gives it.
  const int64_t entries =
      owns ? TRY(matrix.integer("m_data.m_allocatedSize"))
           : TRY(TRY(TRY(matrix.member("m_outerIndex")).element(lines)).integer());
  CompressedSparse parts{.by_columns = !by_rows,
                         .outer = TRY(array("m_outerIndex", lines + 1)),
                         .inner = TRY(array(owns ? "m_data.m_indices" : "m_innerIndices", entries)),
                         .values = TRY(array(owns ? "m_data.m_values" : "m_values", entries))};
  if (TRY(matrix.integer("m_innerNonZeros")) != 0)
    parts.counts = TRY(array("m_innerNonZeros", lines));

  Descriptor tensor{.layout =
                        Layout::row_major(by_rows ? Shape{lines, length} : Shape{length, lines})};
  tensor.marks.others.emplace_back(by_rows ? "sparse_csr" : "sparse_csc");
  set_sparse_elements(matrix.program(), tensor, parts);
  // Counting the entries of an uncompressed matrix takes a pass over its lines, so `info` does
  // that.
  if (!parts.counts) {
    const auto start_of = [&](int64_t line) -> Result<int64_t> {
      return TRY(TRY(matrix.member("m_outerIndex")).element(line)).integer();
    };
    const auto first = start_of(0), end = start_of(lines);
    if (first && end && *first >= 0 && *end >= *first) tensor.details.line("nnz", *end - *first);
  }
  return tensor;
}

Result<Descriptor> read_eigen_sparse_vector(const Object& vector) {
  const int64_t size = TRY(vector.integer("m_size"));
  const int64_t entries = TRY(vector.integer("m_data.m_size"));
  const int64_t capacity = TRY(vector.integer("m_data.m_allocatedSize"));
  if (entries > capacity)
    return fail("corrupt sparse vector: it has {} entries, and room for {}", entries, capacity);
  const std::array<int64_t, 2> bounds{0, entries};
  const Layout list = Layout::row_major({entries});
  const CompressedSparse parts{
      .outer = tensor_of_numbers(std::span<const int64_t>(bounds), dtype("int64"), {2}),
      .inner = TRY(stored_in(TRY(vector.member("m_data.m_indices")), list)),
      .values = TRY(stored_in(TRY(vector.member("m_data.m_values")), list))};

  // It is read as a matrix of one row.
  Descriptor tensor{.layout = Layout::row_major({1, size}), .marks = {.others = {"sparse"}}};
  set_sparse_elements(vector.program(), tensor, parts);
  tensor.layout = Layout::row_major({size});
  const bool is_row = (TRY(template_constant(vector.type().name(), 1)) & 1) != 0;
  tensor.orientation = is_row ? Orientation::row : Orientation::column;
  tensor.details.line("nnz", entries);
  return tensor;
}

}  // namespace tensorpeek
