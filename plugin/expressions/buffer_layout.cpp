#include "plugin/expressions/buffer_layout.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "formatter/base/text.h"
#include "plugin/expressions/evaluator.h"

namespace tensorpeek {
namespace {

Result<bool> is_column_major(const Flags& arguments) {
  const std::string order = arguments.flag("order").value_or("C");
  if (keyword(order) == "c" || keyword(order) == "f") return keyword(order) == "f";
  return fail("--order takes C or F, found '{}'", order);
}

/// Returns the shape with the leading dimension in the place of the size of the contiguous axis.
Result<Shape> padded_shape(const Program& program, const Flags& arguments, Shape shape,
                           bool by_columns) {
  const auto text = arguments.flag("ld");
  if (!text) return shape;
  if (shape.size() < 2)
    return fail("--ld needs a shape of two axes or more, found {}", bracketed(shape));
  const Shape leading = TRY(evaluate_integers(program, *text));
  int64_t& size = by_columns ? shape.front() : shape.back();
  if (size < 0)
    return fail("with --ld, the length of a {} must be given", by_columns ? "column" : "row");
  if (leading.size() != 1 || leading[0] < size)
    return fail("--ld takes one size, no less than the {} of a {}, found {}", size,
                by_columns ? "column" : "row", fmt::join(leading, ", "));
  size = leading[0];
  return shape;
}

/// Returns the size that stands for the one -1 in the shape.
Result<int64_t> open_size(Shape shape, std::optional<int64_t> count) {
  if (!count) return fail("-1 in a shape needs a buffer whose length is known: give every size");
  const std::string asked = bracketed(shape);
  std::erase(shape, -1);
  TRY(check_shape(shape));
  const int64_t others = element_count(shape);
  if (others > 0 && *count % others == 0) return *count / others;
  return fail("it has {} elements, which do not fill the shape {}", *count, asked);
}

}  // namespace

Result<Layout> layout_from_flags(const Program& program, const Flags& arguments, const Shape& own,
                                 std::optional<int64_t> count) {
  const auto given = arguments.flag("shape");
  const auto strides = arguments.flag("strides");
  for (const std::string_view flag : {"order", "ld"}) {
    if (arguments.has_flag(flag) && (strides || !given))
      return fail("--{} goes with --shape, and without --strides", flag);
  }
  Shape shape = given ? TRY(evaluate_integers(program, *given)) : own;
  const bool by_columns = TRY(is_column_major(arguments));
  Shape padded = TRY(padded_shape(program, arguments, shape, by_columns));
  if (std::ranges::count(shape, -1) == 1) {
    if (strides) return fail("-1 in a shape does not go with --strides: give every size");
    const auto axis = std::ranges::find(shape, -1) - shape.begin();
    shape[axis] = padded[axis] = TRY(open_size(padded, count));
  }
  if (strides) return Layout{shape, TRY(evaluate_integers(program, *strides))};
  return Layout{shape,
                (by_columns ? Layout::column_major(padded) : Layout::row_major(padded)).strides};
}

}  // namespace tensorpeek
