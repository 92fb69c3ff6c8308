#include "plugin/tensor/math/matrices.h"

#include <algorithm>

#include "formatter/algebra/matrix.h"
#include "formatter/array/tiling.h"
#include "formatter/array/views.h"
#include "formatter/base/allocation.h"
#include "plugin/target/progress.h"
#include "plugin/tensor/math/elementwise.h"
#include "plugin/tensor/math/reductions.h"
#include "plugin/tensor/math/views.h"
#include "plugin/tensor/walk.h"

namespace tensorpeek {
namespace {

// These keep each operation to a few seconds, as Ctrl-C cannot stop Eigen.
constexpr int64_t most_matrix_elements = int64_t{1} << 23;
constexpr int64_t most_multiplications = int64_t{1} << 33;
constexpr int64_t largest_decomposed = 1024, largest_for_eigvals = 512;

/// A stack of matrices in the debugger's memory.
template <class T>
struct Stack {
  std::vector<T> elements;
  int64_t rows, columns;
  bool unsynced;

  MatrixView<T> at(int64_t first) const { return {elements.data() + first, rows, columns}; }
};

Result<void> check_matrix_size(const Shape& shape) {
  const int64_t count = element_count(shape);
  if (count > most_matrix_elements)
    return fail("a matrix of shape {} has {} elements, and the limit is {}: add a subscript",
                bracketed(shape), count, most_matrix_elements);
  // Eigen makes several copies, and a complex matrix becomes a real one of four times the size.
  if (!has_room_for(count * 128))
    return fail("the debugger has too little memory for a matrix of shape {}", bracketed(shape));
  return {};
}

template <class T>
Result<Stack<T>> load_stack(const ReadContext& context, const Descriptor& tensor) {
  const Shape& shape = tensor.layout.shape;
  Stack<T> stack{std::vector<T>(element_count(shape)), shape.end()[-2], shape.back()};
  std::vector<T> buffer;
  stack.unsynced = TRY(walk(context.program, {&tensor}, {context.access, Walk::Order::runs},
                            [&](const Chunk& chunk) -> Result<void> {
                              std::ranges::copy(TRY(converted(chunk.numbers(), buffer)),
                                                &stack.elements[chunk.indices[0]]);
                              return {};
                            }))
                       .unsynced;
  return stack;
}

Descriptor tensor_from(const std::vector<double>& values, Shape shape, bool unsynced) {
  return tensor_of_numbers(std::span(values), dtype("float64"), std::move(shape), unsynced);
}

Descriptor tensor_from(const std::vector<Complex>& values, Shape shape, bool unsynced) {
  return tensor_of_numbers(as_numbers(values), dtype("complex128"), std::move(shape), unsynced);
}

/// The offset of each matrix of a stack, when that is broadcast to the batch.
Layout matrix_starts(const Shape& shape, const Shape& batch) {
  Layout starts = Layout::row_major(shape);
  starts.shape.resize(shape.size() - 2);
  return broadcast_to(starts, batch);
}

/// Integers are multiplied as doubles, which is exact while no sum can reach 2^53.
Result<void> check_exact(const Stack<double>& a, const Stack<double>& b) {
  const auto largest = [](const std::vector<double>& values) {
    double size = 0;
    for (const double value : values) size = std::max(size, std::abs(value));
    return size;
  };
  if (largest(a.elements) * largest(b.elements) * static_cast<double>(a.columns) < 0x1p53)
    return {};
  return fail("a product of integers this large might be rounded: use astype(float64) first");
}

template <class T>
Result<Descriptor> multiply_stacks(const ReadContext& context, const Descriptor& a,
                                   const Descriptor& b, const Shape& shape) {
  const Stack<T> left = TRY(load_stack<T>(context, a));
  const Stack<T> right = TRY(load_stack<T>(context, b));
  const bool is_integer = !a.dtype->is_floating() && !b.dtype->is_floating();
  if constexpr (std::is_same_v<T, double>) {
    if (is_integer) TRY(check_exact(left, right));
  }
  const Shape batch(shape.begin(), shape.end() - 2);
  const Layout left_starts = matrix_starts(a.layout.shape, batch);
  const Layout right_starts = matrix_starts(b.layout.shape, batch);
  std::vector<T> product(element_count(shape));
  const int64_t size = left.rows * right.columns;
  for (int64_t i = 0; i * size < std::ssize(product) && left.columns > 0; ++i)
    multiply(left.at(offset_at(left_starts, i)), right.at(offset_at(right_starts, i)),
             &product[i * size]);
  const Descriptor result = tensor_from(product, shape, left.unsynced || right.unsynced);
  return is_integer ? cast(result, dtype("int64")) : result;
}

Result<Descriptor> multiply_matrices(const ReadContext& context, const Descriptor& a,
                                     const Descriptor& b, const Shape& shape) {
  // A product with a vector is a reduction, which streams and so needs no limit.
  if (shape.back() == 1 || shape.end()[-2] == 1) {
    const Descriptor left = TRY(subscripted(a, {Ellipsis{}, NewAxis{}}));
    const Descriptor right = TRY(subscripted(b, {Ellipsis{}, NewAxis{}, Slice{}, Slice{}}));
    const Descriptor terms = TRY(elementwise(Operation::multiply, {left, right}));
    return reduce(context, Reduction::sum, terms,
                  TRY(Axes::of(terms, std::vector<int64_t>{-2}, false)));
  }
  for (const Shape& one : {a.layout.shape, b.layout.shape, shape}) TRY(check_matrix_size(one));
  const bool is_complex =
      a.dtype->kind == DType::Kind::complex || b.dtype->kind == DType::Kind::complex;
  const int64_t multiplications =
      element_count({element_count(shape), a.layout.shape.back(), is_complex ? 4 : 1});
  if (multiplications > most_multiplications) {
    return fail(
        "the product of {} and {} takes {} multiplications, and the limit is {}: add a subscript",
        bracketed(a.layout.shape), bracketed(b.layout.shape), multiplications,
        most_multiplications);
  }
  return is_complex ? multiply_stacks<Complex>(context, a, b, shape)
                    : multiply_stacks<double>(context, a, b, shape);
}

/// Calls `solve(matrix, results)` for each matrix, which appends as many results as `each` has.
template <class Out, class T>
Result<Descriptor> for_each_matrix(const ReadContext& context, const Stack<T>& stack, Shape shape,
                                   const Shape& each, const auto& solve) {
  std::vector<Out> results;
  Progress progress(context.program.console(), std::ssize(stack.elements));
  for (int64_t first = 0; first < std::ssize(stack.elements); first += stack.rows * stack.columns) {
    TRY(progress.reach(first));
    std::ranges::copy(TRY(solve(stack.at(first))), std::back_inserter(results));
  }
  shape.resize(shape.size() - 2);
  shape.insert(shape.end(), each.begin(), each.end());
  if constexpr (std::is_same_v<Out, Complex> && std::is_same_v<T, double>) {
    // As in NumPy, the eigenvalues of a real matrix are real if they all can be.
    if (std::ranges::all_of(results, [](Complex z) { return z.imag() == 0; }))
      return elementwise(Operation::real, {tensor_from(results, shape, stack.unsynced)});
  }
  return tensor_from(results, shape, stack.unsynced);
}

template <class T>
Result<Descriptor> decompose_as(const ReadContext& context, Decomposition decomposition,
                                const Descriptor& tensor) {
  const Stack<T> stack = TRY(load_stack<T>(context, tensor));
  if (!std::ranges::all_of(stack.elements, [](T x) {
        return std::isfinite(std::real(x)) && std::isfinite(std::imag(x));
      }))
    return fail("the matrix has a nan or an infinity: 'tensor find T nonfinite' shows where");
  const Shape& shape = tensor.layout.shape;
  const int64_t n = std::min(stack.rows, stack.columns);
  using Matrix = MatrixView<T>;
  switch (decomposition) {
    case Decomposition::det:
      return for_each_matrix<T>(context, stack, shape, {}, [](Matrix a) {
        return Result<std::vector<T>>(std::vector{determinant(a)});
      });
    case Decomposition::inv:
      return for_each_matrix<T>(context, stack, shape, {n, n},
                                [&](Matrix a) -> Result<std::vector<T>> {
                                  std::vector<T> inverse(n * n);
                                  TRY(invert(a, inverse.data()));
                                  return inverse;
                                });
    case Decomposition::eigvals:
      return for_each_matrix<Complex>(context, stack, shape, {n},
                                      [](Matrix a) { return eigenvalues(a); });
    case Decomposition::eigvalsh:
      return for_each_matrix<double>(context, stack, shape, {n},
                                     [](Matrix a) { return hermitian_eigenvalues(a); });
    default:
      return for_each_matrix<double>(context, stack, shape, {n},
                                     [](Matrix a) { return singular_values(a); });
  }
}

}  // namespace

Result<Descriptor> matmul(const ReadContext& context, const Descriptor& a, const Descriptor& b) {
  if (a.layout.rank() == 0 || b.layout.rank() == 0)
    return fail("@ takes vectors and matrices, found {} and {}: use * to scale", a.header().type(),
                b.header().type());
  const bool is_row = a.layout.rank() == 1;
  const bool is_column = b.layout.rank() == 1;
  const Descriptor left = is_row ? TRY(subscripted(a, {NewAxis{}})) : a;
  const Descriptor right = is_column ? TRY(subscripted(b, {Ellipsis{}, NewAxis{}})) : b;
  const Shape& rows = left.layout.shape;
  const Shape& columns = right.layout.shape;
  auto shape =
      broadcast_shape({rows.begin(), rows.end() - 2}, {columns.begin(), columns.end() - 2});
  if (!shape || rows.back() != columns.end()[-2])
    return fail("the shapes {} and {} do not fit a matrix product", bracketed(a.layout.shape),
                bracketed(b.layout.shape));
  shape->insert(shape->end(), {rows.end()[-2], columns.back()});

  Descriptor product = TRY(multiply_matrices(context, left, right, *shape));
  product = TRY(subscripted(product, {Ellipsis{}, is_row ? Subscript::value_type(0) : Slice{},
                                      is_column ? Subscript::value_type(0) : Slice{}}));
  product.dialect = common_dialect(a, b);
  if (product.layout.rank() == 1)
    product.orientation = is_row ? Orientation::row : Orientation::column;
  return product;
}

Result<Descriptor> decompose(const ReadContext& context, Decomposition decomposition,
                             const Descriptor& tensor) {
  const Shape& shape = tensor.layout.shape;
  const bool takes_any = decomposition == Decomposition::svdvals;
  if (shape.size() < 2 || element_count(shape) == 0 ||
      (!takes_any && shape.back() != shape.end()[-2]))
    return fail("expected a {}matrix that is not empty, found {}", takes_any ? "" : "square ",
                tensor.header().type());
  const bool is_complex = tensor.dtype->kind == DType::Kind::complex;
  const int64_t limit =
      (decomposition == Decomposition::eigvals ? largest_for_eigvals : largest_decomposed) /
      (is_complex ? 2 : 1);
  if (std::min(shape.back(), shape.end()[-2]) > limit)
    return fail("{} is too large to decompose: the limit is {} rows or columns",
                tensor.header().type(), limit);
  TRY(check_matrix_size(shape));
  Descriptor result = TRY(is_complex ? decompose_as<Complex>(context, decomposition, tensor)
                                     : decompose_as<double>(context, decomposition, tensor));
  result.dialect = tensor.dialect;
  return result;
}

}  // namespace tensorpeek
