#include "plugin/expressions/functions.h"

#include <algorithm>

#include "formatter/array/views.h"
#include "formatter/base/text.h"
#include "plugin/expressions/objects.h"
#include "plugin/libraries/describe.h"
#include "plugin/tensor/math/elementwise.h"
#include "plugin/tensor/math/matrices.h"
#include "plugin/tensor/math/reductions.h"
#include "plugin/tensor/math/selection.h"
#include "plugin/tensor/math/views.h"

namespace tensorpeek {
namespace {

using Tensor = Result<Descriptor>;

/// Adapts a function that gives a tensor to the table.
template <Tensor (*Apply)(Call&)>
Result<Term> as_tensor(Call& call) {
  return Term{.tensor = TRY(Apply(call))};
}

template <Result<int64_t> (*Apply)(Call&)>
Result<Term> as_integer(Call& call) {
  return Term{integer_object(call.context.program, TRY(Apply(call)))};
}

Result<Axes> axes_in(Call& call) {
  const auto listed = TRY(call.integers({"axis", "dim"}));
  if (listed && listed->empty() && call.x.dialect != nullptr)
    return fail("an empty list means no axes in NumPy, and all in libtorch: leave it out");
  return Axes::of(call.x, listed, TRY(call.integer({"keepdims", "keepdim"}, 0)) != 0);
}

Result<Axes> last_axes(const Descriptor& x, const Shape& axes) { return Axes::of(x, axes, false); }

// Views

Tensor reversed(Call& call) { return transposed(call.x); }
Tensor permute(Call& call) { return permuted(call.x, TRY(call.all_integers({"axes", "dims"}))); }

Tensor transpose(Call& call) {
  const Shape axes = TRY(call.all_integers({"axes"}));
  return axes.empty() ? transposed(call.x) : permuted(call.x, axes);
}

Tensor swapaxes(Call& call) {
  const int64_t first = TRY(call.integer({"dim0", "axis1"}));
  return swap_axes(call.x, first, TRY(call.integer({"dim1", "axis2"})));
}

/// Transposes a matrix. An image's channels stay last.
Tensor transpose_rows(Call& call) {
  return call.x.layout.rank() > 2 ? swap_axes(call.x, 0, 1) : transposed(call.x);
}

Tensor transpose_matrix(Call& call) {
  if (call.x.layout.rank() > 2)
    return fail("t takes a matrix, found {}: use transpose or permute", call.x.header().type());
  return transposed(call.x);
}

Tensor adjoint(Call& call) {
  const Descriptor view = TRY(transpose_matrix(call));
  return view.dtype->kind == DType::Kind::complex ? elementwise(Operation::conjugate, {view})
                                                  : view;
}

Tensor reshape(Call& call) { return reshaped(call.x, TRY(call.all_integers({"shape"}))); }

Tensor flatten(Call& call) {
  Shape shape = call.x.layout.rank() == 0 ? Shape{1} : call.x.layout.shape;
  const auto first =
      shape.begin() +
      static_cast<int64_t>(TRY(checked_axis(TRY(call.integer({"start_dim"}, 0)), shape.size())));
  const auto last =
      shape.begin() +
      static_cast<int64_t>(TRY(checked_axis(TRY(call.integer({"end_dim"}, -1)), shape.size())));
  if (first > last) return fail("the first axis to flatten comes after the last");
  *first = element_count({first, last + 1});
  shape.erase(first + 1, last + 1);
  return reshaped(call.x, shape);
}

/// libtorch leaves an axis that is longer than 1, where NumPy fails.
template <bool IsStrict>
Tensor squeeze(Call& call) {
  const auto listed = TRY(call.integers({"axis", "dim"}));
  const Axes axes = TRY(Axes::of(call.x, listed, false));
  Subscript entries;
  for (size_t axis = 0; axis < call.x.layout.rank(); ++axis) {
    const int64_t size = call.x.layout.shape[axis];
    if (IsStrict && listed && axes.is_reduced[axis] && size != 1)
      return fail("axis {} of {} cannot be squeezed, as its size is not 1", axis,
                  call.x.header().type());
    entries.push_back(axes.is_reduced[axis] && size == 1 ? Subscript::value_type(0) : Slice{});
  }
  return subscripted(call.x, entries);
}

Tensor unsqueeze(Call& call) {
  Subscript entries(TRY(checked_axis(TRY(call.integer({"axis", "dim"})), call.x.layout.rank() + 1)),
                    Slice{});
  entries.emplace_back(NewAxis{});
  return subscripted(call.x, entries);
}

Tensor diagonal(Call& call) {
  const Descriptor matrix = as_matrix(call.x);
  const int64_t shift = TRY(call.integer({"offset"}, 0));
  const size_t rows =
      TRY(checked_axis(TRY(call.integer({"axis1", "dim1"}, 0)), matrix.layout.rank()));
  const size_t columns =
      TRY(checked_axis(TRY(call.integer({"axis2", "dim2"}, 1)), matrix.layout.rank()));
  if (rows == columns) return fail("a diagonal needs two axes, found axis {} twice", rows);
  TRY(check_has_values(matrix));
  Descriptor view = viewed(matrix, diagonal_of(matrix.layout, shift, rows, columns));
  if (view.layout.rank() == 1) view.orientation = Orientation::column;
  return view;
}

/// OpenCV's row or column is still a matrix.
template <size_t Axis, bool KeepsAxis>
Tensor line_of(Call& call) {
  const Descriptor matrix = as_matrix(call.x);
  if (matrix.layout.rank() < 2) return fail("expected a matrix, found {}", matrix.header().type());
  Subscript entries(Axis, Slice{});
  entries.emplace_back(TRY(call.integer({"index"})));
  if (KeepsAxis) entries.emplace_back(NewAxis{});
  Descriptor view = TRY(subscripted(matrix, entries));
  if (view.layout.rank() == 1)
    view.orientation = Axis == 0 ? Orientation::row : Orientation::column;
  return view;
}

/// Armadillo puts a cube's slice last, and we put it first.
template <bool IsSliceLast>
Tensor element_at(Call& call) {
  Shape index = TRY(call.all_integers({"index"}));
  const Descriptor whole = index.size() == 2 ? as_matrix(call.x) : call.x;
  if (!whole.marks.bounds.empty())
    return fail("its own indices do not start at 0: use brackets, which count from 0");
  if (index.size() != whole.layout.rank())
    return fail("{} takes {} indices in parentheses, found {}", whole.header().type(),
                whole.layout.rank(), index.size());
  if (IsSliceLast && index.size() == 3) std::ranges::rotate(index, index.begin() + 2);
  return subscripted(whole, {index.begin(), index.end()});
}

Tensor grad(Call& call) { return describe_grad(call.context.program, call.x); }
Tensor astype(Call& call) { return cast(call.x, *TRY(call.dtype())); }
Tensor view_as(Call& call) {
  return reinterpreted(call.x, *TRY(call.dtype(/*may_be_packed=*/true)));
}

/// libtorch's `view` takes a dtype or a shape.
Tensor view_or_reshape(Call& call) {
  Call probe = call;
  return probe.dtype(/*may_be_packed=*/true) ? view_as(call) : reshape(call);
}

template <Operation Part>
Tensor complex_part(Call& call) {
  if (Part == Operation::real && call.x.dtype->kind != DType::Kind::complex) return call.x;
  return elementwise(Part, {call.x});
}

/// Eigen's `array()` and `matrix()` change only what the operators mean.
Tensor counterpart(Call& call) {
  Descriptor same = call.x;
  same.dialect = same.dialect->counterpart;
  return same;
}

// Elementwise

template <Operation Kind>
Tensor unary(Call& call) {
  return elementwise(Kind, {call.x});
}

template <Operation Kind>
Tensor binary(Call& call) {
  return elementwise(Kind, {call.x, TRY(call.tensor({"other"}))});
}

Tensor reciprocal(Call& call) { return elementwise(Operation::divide, {constant(1.), call.x}); }

Tensor where(Call& call) {
  const Descriptor chosen = TRY(call.tensor({"x"}));
  return elementwise(Operation::where, {call.x, chosen, TRY(call.tensor({"y"}))});
}

/// libtorch's method is called on the values, and not on the condition.
Tensor where_self(Call& call) {
  const Descriptor condition = TRY(call.tensor({"condition"}));
  return elementwise(Operation::where, {condition, call.x, TRY(call.tensor({"other"}))});
}

Tensor clip(Call& call) {
  const auto low = TRY(call.optional_tensor({"min", "a_min"}));
  const auto high = TRY(call.optional_tensor({"max", "a_max"}));
  if (!low && !high) return fail("expected a min or a max to clip to, found neither");
  const Descriptor raised = low ? TRY(elementwise(Operation::maximum, {call.x, *low})) : call.x;
  return high ? elementwise(Operation::minimum, {raised, *high}) : raised;
}

Tensor round_to_decimals(Call& call) {
  const int64_t decimals = TRY(call.integer({"decimals"}, 0));
  if (decimals == 0 || (decimals > 0 && !call.x.dtype->is_floating()))
    return elementwise(Operation::round_to_even, {call.x});
  if (decimals < -22 || decimals > 22)
    return fail("expected -22 to 22 decimals, found {}", decimals);
  const Descriptor scale = constant(std::pow(10., std::abs(decimals)));
  const Descriptor scaled =
      TRY(elementwise(decimals > 0 ? Operation::multiply : Operation::divide, {call.x, scale}));
  const Descriptor rounded =
      TRY(elementwise(decimals > 0 ? Operation::divide : Operation::multiply,
                      {TRY(elementwise(Operation::round_to_even, {scaled})), scale}));
  return call.x.dtype->is_floating() ? rounded : cast(rounded, dtype("int64"));
}

Tensor softmax_of(Call& call) {
  return softmax(call.context, call.x,
                 TRY(last_axes(call.x, TRY(call.integers({"axis", "dim"})).value_or(Shape{-1}))));
}

// Reductions

template <Reduction Kind>
Tensor reduction(Call& call) {
  return reduce(call.context, Kind, call.x, TRY(axes_in(call)));
}

template <Reduction Kind>
Tensor truth_reduction(Call& call) {
  const Axes axes = TRY(axes_in(call));
  const Descriptor truths = TRY(cast(call.x, dtype("bool")));
  if (axes.count_in(truths.layout.shape) > 0) return reduce(call.context, Kind, truths, axes);
  const Descriptor zeros = TRY(reduce(call.context, Reduction::sum, truths, axes));
  return elementwise(Kind == Reduction::min ? Operation::equal : Operation::unequal,
                     {zeros, constant(int64_t{0})});
}

template <Reduction Kind>
Tensor arg_reduction(Call& call) {
  return arg_extreme(call.context, Kind, call.x, TRY(axes_in(call)));
}

/// Along an axis, libtorch's `min` and `max` also give the indices.
template <Reduction Kind>
Result<Term> extreme_with_indices(Call& call) {
  Call probe = call;
  const bool has_axis = probe.take({"dim", "axis"}) != nullptr;
  const Axes axes = TRY(axes_in(call));
  Term result{.tensor = TRY(reduce(call.context, Kind, call.x, axes))};
  if (has_axis) result.indices = TRY(arg_extreme(call.context, Kind, call.x, axes));
  return result;
}

Tensor mean_of(Call& call) { return mean(call.context, call.x, TRY(axes_in(call))); }

/// NumPy's `var(axis, ddof=0)`, or libtorch's `var(dim, unbiased=true, keepdim)` and
/// `var(unbiased)`.
template <bool IsRoot, int Correction>
Tensor spread(Call& call) {
  const bool starts_with_bool = call.peek() != nullptr && (keyword(call.peek()->text) == "true" ||
                                                           keyword(call.peek()->text) == "false");
  const auto listed =
      Correction == 1 && starts_with_bool ? std::nullopt : TRY(call.integers({"axis", "dim"}));
  const double correction = TRY(call.real({"ddof", "correction", "unbiased"}, Correction));
  const Axes axes =
      TRY(Axes::of(call.x, listed, TRY(call.integer({"keepdims", "keepdim"}, 0)) != 0));
  const Descriptor result = TRY(variance(call.context, call.x, axes, correction));
  return IsRoot ? elementwise(Operation::sqrt, {result}) : result;
}

/// libtorch's method takes the elements as one vector, whatever the order.
template <bool KnowsMatrices>
Tensor norm(Call& call) {
  Call probe = call;
  const bool has_order = probe.take({"ord", "p"}) != nullptr;
  const double order = TRY(call.real({"ord", "p"}, 2));
  const Axes axes = TRY(axes_in(call));
  const auto reduced = std::ranges::count(axes.is_reduced, true);
  if (!KnowsMatrices || !has_order || reduced < 2)
    return vector_norm(call.context, call.x, axes, order);

  const double size = std::abs(order);
  if (call.x.layout.rank() != 2 || axes.keeps_dims || (size != 1 && size != 2 && !std::isinf(size)))
    return fail("expected a vector, or a matrix and an ord of 1, 2 or inf, found {} and {}",
                call.x.header().type(), order);
  const Descriptor sizes =
      size == 2
          ? TRY(decompose(call.context, Decomposition::svdvals, call.x))
          : TRY(vector_norm(call.context, call.x, TRY(last_axes(call.x, {size == 1 ? 0 : 1})), 1));
  return reduce(call.context, order > 0 ? Reduction::max : Reduction::min, sizes,
                TRY(last_axes(sizes, {0})));
}

Result<Term> topk(Call& call) {
  const int64_t k = TRY(call.integer({"k"}));
  const int64_t axis = TRY(call.integer({"axis", "dim"}, -1));
  const Found found =
      TRY(top_k(call.context, call.x, k, axis, TRY(call.integer({"largest"}, 1)) != 0));
  return Term{.tensor = found.values, .indices = found.indices};
}

Tensor unique_of(Call& call) { return unique(call.context, call.x); }

// Matrices

Tensor trace(Call& call) {
  const Descriptor line = TRY(diagonal(call));
  return reduce(call.context, Reduction::sum, line, TRY(last_axes(line, {-1})));
}

template <Decomposition Kind>
Tensor decomposition(Call& call) {
  return decompose(call.context, Kind, call.x);
}

Tensor condition_number(Call& call) {
  const Descriptor values = TRY(decompose(call.context, Decomposition::svdvals, call.x));
  const Descriptor smallest = TRY(subscripted(values, {Ellipsis{}, -1}));
  const Descriptor ratio =
      TRY(elementwise(Operation::divide, {TRY(subscripted(values, {Ellipsis{}, 0})), smallest}));
  return elementwise(Operation::where, {smallest, ratio, constant(infinity)});
}

/// As in NumPy, a singular value counts if it is above what rounding to the dtype could have made.
Tensor matrix_rank(Call& call) {
  const Descriptor values = TRY(decompose(call.context, Decomposition::svdvals, call.x));
  const Shape& shape = call.x.layout.shape;
  const double epsilon =
      call.x.dtype->is_floating() && call.x.dtype->fits_float32() ? 0x1p-23 : 0x1p-52;
  const double factor = epsilon * static_cast<double>(std::max(shape.back(), shape.end()[-2]));
  const Descriptor usual =
      TRY(elementwise(Operation::multiply,
                      {TRY(subscripted(values, {Ellipsis{}, Slice{0, 1}})), constant(factor)}));
  const Descriptor counts = TRY(
      elementwise(Operation::less, {TRY(call.optional_tensor({"tol"})).value_or(usual), values}));
  return reduce(call.context, Reduction::sum, counts, TRY(last_axes(counts, {-1})));
}

// Facts

Result<int64_t> rank_of(Call& call) { return std::ssize(call.x.layout.shape); }
Result<int64_t> numel(Call& call) { return element_count(call.x.layout.shape); }

Result<int64_t> size_along(Call& call) {
  const auto axes = TRY(call.integers({"axis", "dim"}));
  if (!axes) return numel(call);
  if (axes->size() != 1) return fail("expected one axis, found {}", bracketed(*axes));
  return call.x.layout.shape[TRY(checked_axis(axes->front(), call.x.layout.rank()))];
}

Result<Term> shape_of(Call& call) {
  if (call.peek() != nullptr) return as_integer<size_along>(call);
  const Shape& shape = call.x.layout.shape;
  return Term{.tensor = tensor_of_numbers(std::span(shape), dtype("int64"), {std::ssize(shape)})};
}

template <size_t Axis>
Result<int64_t> matrix_size(Call& call) {
  const Descriptor matrix = as_matrix(call.x);
  if (matrix.layout.rank() < 2) return fail("expected a matrix, found {}", matrix.header().type());
  return matrix.layout.shape[Axis];
}

template <Operation Kind>
constexpr Function each(std::string_view name) {
  return {name, as_tensor<unary<Kind>>, true};
}

// clang-format off
constexpr auto public_functions = std::to_array<Function>({
    {"T", as_tensor<reversed>}, {"t", as_tensor<transpose_matrix>}, {"transpose", as_tensor<transpose>},
    {"permute", as_tensor<permute>}, {"swapaxes", as_tensor<swapaxes>}, {"reshape", as_tensor<reshape>},
    {"flatten", as_tensor<flatten>}, {"squeeze", as_tensor<squeeze<true>>},
    {"unsqueeze", as_tensor<unsqueeze>}, {"diagonal", as_tensor<diagonal>},
    {"row", as_tensor<line_of<0, false>>}, {"col", as_tensor<line_of<1, false>>},
    {"real", as_tensor<complex_part<Operation::real>>}, {"imag", as_tensor<complex_part<Operation::imag>>},
    {"grad", as_tensor<grad>}, {"view", as_tensor<view_as>}, {"astype", as_tensor<astype>},

    each<Operation::abs>("abs"), each<Operation::sqrt>("sqrt"), each<Operation::exp>("exp"),
    each<Operation::log>("log"), each<Operation::isnan>("isnan"), each<Operation::isinf>("isinf"),
    each<Operation::isfinite>("isfinite"), each<Operation::conjugate>("conj"),
    {"where", as_tensor<where>, true}, {"clip", as_tensor<clip>, true},
    {"round", as_tensor<round_to_decimals>, true}, {"multiply", as_tensor<binary<Operation::multiply>>, true},
    {"minimum", as_tensor<binary<Operation::minimum>>, true},
    {"maximum", as_tensor<binary<Operation::maximum>>, true}, {"softmax", as_tensor<softmax_of>},

    {"sum", as_tensor<reduction<Reduction::sum>>}, {"mean", as_tensor<mean_of>},
    {"std", as_tensor<spread<true, 0>>}, {"var", as_tensor<spread<false, 0>>},
    {"min", as_tensor<reduction<Reduction::min>>}, {"max", as_tensor<reduction<Reduction::max>>},
    {"argmin", as_tensor<arg_reduction<Reduction::min>>}, {"argmax", as_tensor<arg_reduction<Reduction::max>>},
    {"any", as_tensor<truth_reduction<Reduction::max>>}, {"all", as_tensor<truth_reduction<Reduction::min>>},
    {"norm", as_tensor<norm<true>>}, {"topk", topk}, {"unique", as_tensor<unique_of>},

    {"trace", as_tensor<trace>}, {"det", as_tensor<decomposition<Decomposition::det>>},
    {"inv", as_tensor<decomposition<Decomposition::inv>>},
    {"eigvals", as_tensor<decomposition<Decomposition::eigvals>>},
    {"eigvalsh", as_tensor<decomposition<Decomposition::eigvalsh>>},
    {"svdvals", as_tensor<decomposition<Decomposition::svdvals>>},
    {"cond", as_tensor<condition_number>}, {"rank", as_tensor<matrix_rank>},

    {"shape", shape_of}, {"sizes", shape_of}, {"size", as_integer<size_along>},
    {"dim", as_integer<rank_of>}, {"numel", as_integer<numel>},
    {"rows", as_integer<matrix_size<0>>}, {"cols", as_integer<matrix_size<1>>},
});

/// These are reached only through a library's spellings.
constexpr auto dialect_functions = std::to_array<Function>({
    {"()", as_tensor<element_at<false>>}, {"cube_element", as_tensor<element_at<true>>},
    {"adjoint", as_tensor<adjoint>}, {"transpose_rows", as_tensor<transpose_rows>},
    {"row_matrix", as_tensor<line_of<0, true>>}, {"column_matrix", as_tensor<line_of<1, true>>},
    {"squeeze_if_one", as_tensor<squeeze<false>>}, {"view_or_reshape", as_tensor<view_or_reshape>},
    {"counterpart", as_tensor<counterpart>}, {"where_self", as_tensor<where_self>},
    {"reciprocal", as_tensor<reciprocal>}, each<Operation::round_away>("round_away"),
    {"sample_std", as_tensor<spread<true, 1>>}, {"sample_var", as_tensor<spread<false, 1>>},
    {"min_with_indices", extreme_with_indices<Reduction::min>},
    {"max_with_indices", extreme_with_indices<Reduction::max>}, {"vector_norm", as_tensor<norm<false>>},
});
// clang-format on

const Function* find_function(std::span<const Function> functions, std::string_view name) {
  const auto found = std::ranges::find(functions, name, &Function::name);
  return found == functions.end() ? nullptr : &*found;
}

const Dialect::Spelling* spelling_of(const Descriptor& tensor, std::string_view name) {
  if (tensor.dialect == nullptr) return nullptr;
  const auto found = std::ranges::find(tensor.dialect->spellings, name, &Dialect::Spelling::method);
  return found == tensor.dialect->spellings.end() ? nullptr : &*found;
}

}  // namespace

const Function* public_function(std::string_view name) {
  return find_function(public_functions, name);
}

std::vector<std::string_view> function_names() {
  std::vector<std::string_view> names(public_functions.size());
  std::ranges::transform(public_functions, names.begin(), &Function::name);
  return names;
}

bool is_property_name(std::string_view name) {
  return name == "T" || name == "shape" || name == "real" || name == "imag" || name == "grad";
}

bool has_method(const Descriptor& tensor, std::string_view name) {
  return is_function_name(name) || spelling_of(tensor, name) != nullptr;
}

Result<const Function*> method_of(const Descriptor& tensor, std::string_view name) {
  const Dialect::Spelling* spelling = spelling_of(tensor, name);
  if (spelling != nullptr && spelling->function.empty()) {
    return fail(
        "the method {0} means something in {1} that tensorpeek does not compute: write {0}(x) for "
        "NumPy's",
        name, tensor.dialect->name);
  }
  const std::string_view meant = spelling != nullptr ? spelling->function : name;
  if (const Function* function = public_function(meant)) return function;
  if (const Function* function =
          spelling != nullptr || name == "()" ? find_function(dialect_functions, meant) : nullptr)
    return function;
  return fail("{} has no method {}: 'help tensor print' lists what it has", tensor.header().type(),
              name);
}

Descriptor as_matrix(const Descriptor& tensor) {
  if (tensor.orientation == Orientation::none) return tensor;
  const bool is_row = tensor.orientation == Orientation::row;
  return *subscripted(tensor, is_row ? Subscript{NewAxis{}} : Subscript{Slice{}, NewAxis{}});
}

Result<Descriptor> without_unit_axes(const Descriptor& matrix, bool is_row, bool is_column) {
  Descriptor view = TRY(subscripted(matrix, {is_row ? Subscript::value_type(0) : Slice{},
                                             is_column ? Subscript::value_type(0) : Slice{}}));
  if (view.layout.rank() == 1) view.orientation = is_row ? Orientation::row : Orientation::column;
  return view;
}

}  // namespace tensorpeek
