// The evaluator's calls. Ours are applied in the debugger, and any other runs in the program.

#include <algorithm>

#include "plugin/expressions/evaluator.h"
#include "plugin/expressions/functions.h"
#include "plugin/expressions/objects.h"
#include "plugin/expressions/operand.h"
#include "plugin/libraries/describe.h"
#include "plugin/libraries/holders.h"
#include "plugin/runtime/containers.h"
#include "plugin/runtime/pointer_like.h"
#include "plugin/runtime/variants.h"
#include "plugin/target/type_name.h"
#include "plugin/tensor/sources/storage.h"

namespace tensorpeek {
namespace {

/// Whether a library has a method of this name that one of our functions stands for.
bool is_library_method(std::string_view name) {
  return std::ranges::any_of(built_in_libraries(), [&](const Library* library) {
    return std::ranges::any_of(library->dialects, [&](const Dialect* dialect) {
      return std::ranges::count(dialect->spellings, name, &Dialect::Spelling::method) > 0;
    });
  });
}

/// Answers `optional.value()` and `vector.size()`. LLDB's compiler can crash on a g++ optional.
Result<std::optional<Object>> standard_method(const Object& base, const Node& callee) {
  const Object owner = callee.is_arrow() ? look_inside(base).value_or(base) : base;
  if (callee.symbol == "value" && is_optional(owner.type())) return TRY(look_inside(owner));
  const Object container = unboxed(owner).value_or(owner);
  if (callee.symbol == "size" && is_sequence(container.type()))
    return integer_object(base.program(), TRY(as_sequence(container)).size);
  return std::nullopt;
}

/// Returns N if the callee is `std::get<N>`, which the program seldom has the code of.
std::optional<int64_t> index_of_get(const Node& callee) {
  if (!callee.text.starts_with("std::get<") && !callee.text.starts_with("get<"))
    return std::nullopt;
  const auto index = template_constant(callee.text, 0);
  return index ? std::optional(*index) : std::nullopt;
}

bool has_our_call(const Node& node) {
  return (node.kind == Node::Kind::call && is_function_name(node.symbol)) ||
         std::ranges::any_of(node.children, has_our_call);
}

/// Returns nothing unless the holder is a tuple or a variant.
Result<std::optional<Object>> item_of_get(const std::optional<Object>& holder, int64_t index) {
  if (holder && is_tuple(holder->type())) return TRY(item_at(*holder, index));
  if (holder && is_variant(holder->type())) return TRY(alternative_of(*holder, index));
  return std::nullopt;
}

bool may_be_number(const Term& term) {
  return term.is_undecided() || (term.object && dtype_of(term.object->type()) != nullptr);
}

bool is_matrix_like(const Term& term) {
  if (!term.object) return term.tensor.has_value();
  const Object& object = *term.object;
  return term.tensor ||
         registry_of(object.program()).is_tensor(opened(object).value_or(object).value().type);
}

}  // namespace

Result<Term> Evaluator::call(const Node& node) {
  const Node& callee = node.children[0];
  const auto arguments = std::span(node.children).subspan(1);
  if (!has_call(node.text) && callee.kind == Node::Kind::name)
    return Term{TRY(native(node))};  // This is `sizeof` or a cast.
  if (callee.kind == Node::Kind::member) return method(node);
  if (const auto index = index_of_get(callee); index && arguments.size() == 1) {
    const auto item = TRY(about_value(item_of_get(TRY(term(arguments[0])).object, *index)));
    if (item) return Term{item};
  }

  const Function* function = callee.kind == Node::Kind::name && !arguments.empty()
                                 ? public_function(callee.text)
                                 : nullptr;
  const auto ours = [&]() -> Result<Term> {
    Call call(*this, TRY(tensor(arguments[0], !function->is_elementwise)), arguments.subspan(1));
    return call.to(*function, callee.text);
  };
  const auto first =
      function != nullptr && arguments[0].kind != Node::Kind::native ? term(arguments[0]) : Term{};
  if (!first) return failure(tensor(arguments[0]).error());
  if (is_tensor(*first)) return ours();

  // A matrix may have the name of one of our functions, such as `t` or `det`.
  const auto indexed = term(callee);
  if (!indexed && callee.kind != Node::Kind::name && has_call(callee.text)) return indexed;
  if (indexed && is_matrix_like(*indexed))
    return apply_method(TRY(tensor(callee)), "()", arguments);
  if (function == nullptr) return program_call(node);

  const bool has_tensor = std::ranges::any_of(
      arguments, [&](const Node& argument) { return is_tensor(term(argument).value_or(Term{})); });
  const bool is_number = may_be_number(*first);
  if (first->has_buffer || (is_number && describes_addresses()) ||
      arguments[0].kind == Node::Kind::string ||
      (function->is_elementwise && (has_tensor || (is_number && arguments.size() == 1))))
    return ours();
  return program_call(node);
}

Result<Term> Evaluator::method(const Node& node) {
  const Node& callee = node.children[0];
  const Node& base = callee.children[0];
  const std::string_view name = callee.symbol;
  const auto arguments = std::span(node.children).subspan(1);
  const bool may_be_ours = is_function_name(name) || is_library_method(name) || name == "value";
  // Only the debugger may evaluate a base that has a call, if it is going to call the method too.
  if (!may_be_ours && has_call(base.text) && !has_our_call(base)) return program_call(node);

  const auto whole = term(base);
  if (!whole) return may_be_ours || has_call(base.text) ? whole : program_call(node);
  if (whole->object && arguments.empty()) {
    if (const auto known = TRY(about_value(standard_method(*whole->object, callee))))
      return Term{known};
  }
  const bool is_ours = is_tensor(*whole) || whole->has_buffer || is_address(*whole);
  if (is_ours && !whole->object && !may_be_ours)
    return fail("a tensor has no method {}: 'help tensor print' lists what it has", name);
  if (is_ours && may_be_ours) {
    const Descriptor self = TRY(tensor(base, true));
    if (!whole->object || has_method(self, name)) return apply_method(self, name, arguments);
  }

  // The member may be a matrix, as in `filter.P(1, 2)`.
  const auto indexed = has_call(base.text) ? fail("not tried") : term(callee);
  if (indexed && indexed->object && registry_of(program()).is_tensor(indexed->object->value().type))
    return apply_method(TRY(tensor(callee)), "()", arguments);
  return program_call(node);
}

Result<Term> Evaluator::apply_method(const Descriptor& self, std::string_view name,
                                     std::span<const Node> arguments) {
  Call call(*this, self, arguments);
  return call.to(*TRY(method_of(self, name)), name);
}

Result<Term> Evaluator::program_call(const Node& node) {
  const Object result = TRY(native(node));
  // A small matrix is returned on the stack, where a later call would overwrite it.
  if (!registry_of(program()).is_tensor(result.value().type) || result.value().held)
    return Term{result};
  const auto described = describe(result);
  const auto address = described && described->no_values_reason.empty()
                           ? program_address(*described, described->layout.offset)
                           : std::nullopt;
  if (result.type().size() > 0 && address &&
      *address - result.value().address < static_cast<Address>(result.type().size())) {
    const auto bytes = std::make_shared<Bytes>(result.type().size());
    TRY(result.read(0, *bytes));
    return Term{Object(program(), {result.value().type, 0, bytes, Value::Origin::checked})};
  }
  // Any other tensor is described now, as only its handle is on the stack.
  if (described) described_calls_.emplace(&node, *described);
  return Term{result};
}

}  // namespace tensorpeek
