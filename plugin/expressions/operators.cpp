// The evaluator's operators.

#include <algorithm>

#include "formatter/array/rounding.h"
#include "formatter/base/text.h"
#include "plugin/expressions/evaluator.h"
#include "plugin/expressions/functions.h"
#include "plugin/expressions/operand.h"
#include "plugin/libraries/element_types.h"
#include "plugin/runtime/containers.h"
#include "plugin/tensor/math/elementwise.h"
#include "plugin/tensor/math/matrices.h"

namespace tensorpeek {
namespace {

struct BinaryOperator {
  std::string_view symbol;
  Operation operation;
  bool swaps = false;
};

constexpr auto binary_operators = std::to_array<BinaryOperator>({
    {"+", Operation::add},
    {"-", Operation::subtract},
    {"*", Operation::multiply},
    {"/", Operation::divide},
    {"**", Operation::power},
    {"@", Operation::multiply},
    {"&", Operation::bit_and},
    {"|", Operation::bit_or},
    {"&&", Operation::bit_and},
    {"||", Operation::bit_or},
    {"==", Operation::equal},
    {"!=", Operation::unequal},
    {"<", Operation::less},
    {"<=", Operation::less_equal},
    {">", Operation::less, true},
    {">=", Operation::less_equal, true},
});

const BinaryOperator* binary_operator(const Node& node) {
  const auto* found = std::ranges::find(binary_operators, node.symbol, &BinaryOperator::symbol);
  return node.kind != Node::Kind::binary || found == binary_operators.end() ? nullptr : found;
}

bool compares(const Node& node) {
  const BinaryOperator* known = binary_operator(node);
  return known != nullptr && known->operation >= Operation::equal;
}

bool is_literal(const Node& node) {
  return node.bare().kind == Node::Kind::number ||
         (node.bare().kind == Node::Kind::unary && is_literal(node.bare().children[0]));
}

/// As in NumPy, a literal is rounded to the dtype that it is compared with, so `x == 0.1` finds a
/// float32 0.1. A number outside that dtype's range is left as it is.
Result<Descriptor> rounded_for(const ReadContext& context, const Descriptor& literal,
                               const DType& other) {
  if (!other.is_floating() || literal.dtype->kind == DType::Kind::complex) return literal;
  const double rounded =
      rounded_to(other, TRY(only_element(context, TRY(cast(literal, dtype("float64"))))).real);
  return std::isfinite(rounded) ? constant(rounded) : literal;
}

Result<Descriptor> raised(const ReadContext& context, const Descriptor& base,
                          const Descriptor& exponent) {
  if (exponent.layout.rank() > 0 || exponent.dtype->kind != DType::Kind::signed_integer)
    return elementwise(Operation::power, {base, exponent});
  const int64_t whole = TRY(only_element(context, exponent)).integer;
  if (whole == 2 && base.dtype->kind != DType::Kind::complex)
    return elementwise(Operation::squared_abs, {base});
  return elementwise(Operation::power,
                     {base, whole < 0 ? constant(static_cast<double>(whole)) : exponent});
}

/// `*` means what it does in the library of its operands.
Result<Descriptor> product(const ReadContext& context, const Descriptor& a, const Descriptor& b) {
  const Dialect* dialect = common_dialect(a, b);
  if (a.layout.rank() == 0 || b.layout.rank() == 0 || dialect == nullptr ||
      dialect->product == Dialect::Product::elementwise)
    return elementwise(Operation::multiply, {a, b});
  const auto is_matrix = [](const Descriptor& x) {
    return x.layout.rank() == 2 || x.orientation != Orientation::none;
  };
  if (dialect->product == Dialect::Product::unknown || !is_matrix(a) || !is_matrix(b)) {
    return fail(
        "* between {} and {} has no one meaning in {}: write a @ b for the matrix product, or "
        "multiply(a, b) for each element",
        a.header().type(), b.header().type(), dialect->name);
  }
  const Descriptor whole = TRY(matmul(context, as_matrix(a), as_matrix(b)));
  return without_unit_axes(whole, a.orientation == Orientation::row,
                           b.orientation == Orientation::column);
}

std::optional<AddressRange> bounds_of(const Term& pointer) {
  const Object& object = *pointer.object;
  if (object.type().kind() != Type::Kind::array || has_unknown_bounds(object.type()) ||
      object.value().held)
    return pointer.bounds;
  return AddressRange{object.value().address, object.value().address + object.type().size()};
}

/// LLDB 20 gives some of g++'s classes no size, and then steps over them by a wrong distance.
Result<void> check_has_stride(const Type& pointer) {
  const TypePtr target = pointer.target();
  if (!target || target->kind() != Type::Kind::record || target->size() > 0) return {};
  return fail("cannot move a pointer: the debugger does not know the size of {}",
              printable(target->name()));
}

/// OpenCV takes a number for a Scalar, and so adds it to the first channel alone.
bool shifts_image(const Descriptor& image, const Descriptor& number) {
  return image.dialect != nullptr && image.dialect->name == "OpenCV" && image.layout.rank() > 2 &&
         image.layout.shape.back() <= 4 && number.layout.rank() == 0;
}

/// Refuses the binary operations that would mean something else in C++ than in Python.
Result<void> check_unambiguous(const Node& node, const Descriptor& a, const Descriptor& b) {
  if ((node.symbol == "+" || node.symbol == "-") && (shifts_image(a, b) || shifts_image(b, a)))
    return fail(
        "in OpenCV this would change only the first channel: write a list, such as [1, 1, 1], or "
        "[1] for all");
  if (!std::ranges::any_of(node.children, compares)) return {};
  if (compares(node)) return fail("comparisons cannot be chained: write (a < x) & (x < b)");
  if (a.dtype->kind == b.dtype->kind) return {};
  return fail("'{}' beside a comparison needs parentheses, as in (x & 1) == 0", node.symbol);
}

Result<Descriptor> truth_of(const Descriptor& tensor) { return cast(tensor, dtype("bool")); }

}  // namespace

std::optional<bool> Evaluator::short_circuit(const Node& node) {
  if (node.kind != Node::Kind::binary || (node.symbol != "&&" && node.symbol != "||"))
    return std::nullopt;
  const auto left = tensor(node.children[0]).and_then(truth_of);
  if (!left || left->layout.rank() > 0) return std::nullopt;
  const auto value = only_element(context, *left);
  const bool deciding = node.symbol == "||";
  return value && (value->natural != 0) == deciding ? std::optional(deciding) : std::nullopt;
}

const DType& Evaluator::stored_dtype(const Node& node, const Descriptor& value) {
  const Node& bare = node.bare();
  const bool is_exact_call = bare.kind == Node::Kind::call &&
                             (bare.symbol == "abs" || bare.symbol == "max" || bare.symbol == "min");
  const Node* inner =
      bare.kind == Node::Kind::unary && bare.symbol == "-" ? bare.children.data() : nullptr;
  if (is_exact_call && bare.children[0].kind == Node::Kind::member) {
    inner = bare.children[0].children.data();
  } else if (is_exact_call && bare.children.size() > 1) {
    inner = &bare.children[1];
  }
  const auto operand = inner != nullptr ? tensor(*inner, is_exact_call) : fail("it is not exact");
  if (!operand || operand->dtype->kind != DType::Kind::real) return *value.dtype;
  return stored_dtype(*inner, *operand);
}

const Term* Evaluator::moved_pointer(const Node& node, std::span<const Term> operands) {
  if (node.kind != Node::Kind::binary || (node.symbol != "+" && node.symbol != "-")) return nullptr;
  for (size_t side = 0; side < (node.symbol == "+" ? 2U : 1U); ++side) {
    const Term& pointer = operands[side];
    if (!pointer.object || !acts_as_pointer(*pointer.object, arguments_) ||
        is_tensor(operands[1 - side]))
      continue;
    const auto distance = object(node.children[1 - side]);
    if (distance && distance->type().is_integer()) return &pointer;
  }
  return nullptr;
}

Result<Term> Evaluator::operation(const Node& node) {
  if (node.kind == Node::Kind::binary && binary_operator(node) == nullptr)
    return Term{TRY(native(node))};
  if (const auto truth = short_circuit(node))
    return Term{.tensor = constant(dtype("bool"), {.natural = *truth ? 1U : 0U})};
  std::vector<Term> operands;
  for (const Node& child : node.children) {
    auto operand = term(child);
    // In `(uintptr_t)&x`, what looks like an operand is a type.
    if (!operand && operands.empty() && child.kind == Node::Kind::group &&
        child.bare().kind == Node::Kind::name)
      return Term{TRY(native(node))};
    if (!operand) return failure(tensor(child).error());
    operands.push_back(*std::move(operand));
  }

  if (const Term* pointer = moved_pointer(node, operands)) {
    TRY(check_has_stride(pointer->object->type()));
    return Term{.object = TRY(native(node)), .bounds = bounds_of(*pointer)};
  }

  const auto is_number = [](const Term& one) {
    return one.is_undecided() || (one.object && dtype_of(one.object->type()) != nullptr);
  };
  if (std::ranges::all_of(operands, is_number) && node.symbol != "**")
    return Term{.has_buffer = std::ranges::any_of(operands, &Term::has_buffer)};
  if (node.symbol == "**" ||
      std::ranges::any_of(operands, [&](const Term& one) { return is_tensor(one); }))
    return Term{.tensor = TRY(tensor_operation(node))};
  return Term{TRY(native(node))};
}

Result<Descriptor> Evaluator::tensor_operation(const Node& node) {
  const Node& left = node.children.front();
  const Node& right = node.children.back();
  Descriptor a = TRY(tensor(left));
  if (node.kind == Node::Kind::unary) {
    if (node.symbol == "+") return a;
    const Descriptor result =
        TRY(elementwise(node.symbol == "-" ? Operation::negative : Operation::invert,
                        {node.symbol == "!" ? TRY(truth_of(a)) : a}));
    return constant_value(a) ? constant(*result.dtype, TRY(only_element(context, result))) : result;
  }

  Descriptor b = TRY(tensor(right));
  const BinaryOperator& known = *binary_operator(node);
  if (node.symbol == "@") return matmul(context, a, b);
  if (node.symbol == "*") return product(context, a, b);
  if (node.symbol == "**") return raised(context, a, b);
  if (node.symbol == "&&" || node.symbol == "||")
    return elementwise(known.operation, {TRY(truth_of(a)), TRY(truth_of(b))});
  TRY(check_unambiguous(node, a, b));
  if (compares(node) && is_literal(left)) a = TRY(rounded_for(context, a, stored_dtype(right, b)));
  if (compares(node) && is_literal(right)) b = TRY(rounded_for(context, b, stored_dtype(left, a)));
  if (known.swaps) std::swap(a, b);
  return elementwise(known.operation, {a, b});
}

}  // namespace tensorpeek
