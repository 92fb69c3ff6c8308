// The evaluator's C++ side: members, elements, and what is left to the debugger.

#include <algorithm>

#include "formatter/base/text.h"
#include "plugin/expressions/evaluator.h"
#include "plugin/expressions/functions.h"
#include "plugin/expressions/ggml_collection.h"
#include "plugin/expressions/objects.h"
#include "plugin/expressions/operand.h"
#include "plugin/libraries/describe.h"
#include "plugin/libraries/ggml/node.h"
#include "plugin/libraries/holders.h"
#include "plugin/libraries/libtorch/module.h"
#include "plugin/libraries/registry.h"
#include "plugin/runtime/containers.h"
#include "plugin/runtime/maps.h"
#include "plugin/runtime/pointer_like.h"
#include "plugin/runtime/variants.h"
#include "plugin/target/cuda/cuda_memory.h"
#include "plugin/tensor/math/values.h"

namespace tensorpeek {
namespace {

/// Whether the node is a path for which the debugger might need one of the program's operators.
bool has_operator_step(const Node& node) {
  if (node.kind == Node::Kind::member)
    return node.is_arrow() || has_operator_step(node.children[0]);
  if (node.kind == Node::Kind::group) return has_operator_step(node.children[0]);
  return node.kind == Node::Kind::subscript ||
         (node.kind == Node::Kind::unary && node.symbol == "*");
}

/// Whether the object is a temporary that a call has returned, which the next call would overwrite.
bool is_below_stack(const Object& object) {
  const auto frame = object.program().frames().frame();
  return frame && frame->stack_pointer() - object.value().address < (Address{1} << 20) &&
         object.value().address != frame->stack_pointer();
}

/// Writes a value so that the debugger can take it with no operator and no call.
Result<std::string> as_source(const Object& object) {
  const Type& type = object.type();
  if (type.kind() == Type::Kind::pointer)
    return fmt::format("(({}){:#x})", type.name(), TRY(TRY(object.alive()).read<Address>()));
  if (object.value().held && (type.is_integer() || type.kind() == Type::Kind::boolean))
    return fmt::format("(({}){})", type.name(), TRY(TRY(object.alive()).integer()));
  if (object.value().held && type.kind() == Type::Kind::real &&
      (type.size() == 4 || type.size() == 8))
    return fmt::format("({:#.17g})",
                       type.size() == 4 ? TRY(object.read<float>()) : TRY(object.read<double>()));
  return cast_of_address(object).value_or("");
}

Result<Object> scalar_as_object(const ReadContext& context, const Descriptor& tensor) {
  if (tensor.layout.rank() > 0 || tensor.dtype->kind == DType::Kind::complex)
    return fail("expected one number, found {}", tensor.header().type());
  const Element value = TRY(only_element(context, tensor));
  const bool is_signed = tensor.dtype->kind != DType::Kind::unsigned_integer || value.integer >= 0;
  const auto type = tensor.dtype->is_floating()
                        ? std::make_shared<Type>(Type::Kind::real, "double", 8)
                        : std::make_shared<Type>(
                              is_signed ? Type::Kind::signed_integer : Type::Kind::unsigned_integer,
                              is_signed ? "long" : "unsigned long", 8);
  Value made = scalar_value(type, value.natural);
  made.origin = Value::Origin::checked;
  return Object(context.program, made);
}

/// Returns the object in which a member is looked for. A bare address needs `--as` for its type.
Result<Object> holder_of_members(const Object& owner, const Node& member, const Flags& arguments) {
  const Type& type = owner.type();
  const bool is_pointer = type.kind() == Type::Kind::pointer;
  const bool is_address = is_pointer ? type.target()->name() == "void" : type.is_integer();
  if (is_address && arguments.has_flag("as") && arguments.flags.at("as") == "ggml_tensor")
    return with_ggml_members(TRY(reinterpret(owner, *arguments.flag("as"))));
  if (is_variant(type) && !type.field(member.symbol))
    return holder_of_members(TRY(alternative_of(owner)), member, arguments);
  if (member.is_arrow() && is_module_holder(type)) return held_module(owner);
  return with_ggml_members(is_pointer || member.is_arrow() ? TRY(look_inside(owner)) : owner);
}

/// Returns the address of the module that the object is or owns.
std::optional<Address> module_in(const Object& object) {
  const Type& type = object.type();
  const auto module = is_module_holder(type)  ? held_module(object)
                      : owns_one_object(type) ? pointee(object)
                                              : object;
  return module && may_be_module(module->type()) ? as_torch_module(*module) : std::nullopt;
}

Collection gradients_of(const Program& program, Collection tensors) {
  for (NamedTensor& tensor : tensors) {
    tensor.open = [program, open = std::move(tensor.open)]() -> Result<Descriptor> {
      return describe_grad(program, TRY(open()));
    };
  }
  return tensors;
}

}  // namespace

Result<Object> Evaluator::object(const Node& outer) {
  const Term found = TRY(term(outer));
  const Node& node = outer.bare();
  if (found.object) return *found.object;
  if (!found.is_undecided())
    return about_value(scalar_as_object(context, TRY(tensor_reading(node, false))));
  if (node.kind == Node::Kind::subscript)
    return about_value(element(TRY(object(node.children[0])), node));

  const bool is_negative = node.kind == Node::Kind::unary && node.symbol == "-";
  const std::string_view digits = is_negative ? node.children[0].text : node.text;
  const bool is_octal = digits.starts_with('0') && digits.find_first_of("01234567", 1) == 1;
  if (const auto number = parse_integer(node.text); number && !is_octal)
    return integer_object(program(), *number);
  return blaming(node, native(node));
}

Result<Object> Evaluator::native(const Node& node) {
  const std::string text = TRY(spelled(node));
  calls_ += has_call(text) ? 1 : 0;
  Result<Object> value = ask_debugger(program(), text);
  if (value) return value;
  const Error& error = value.error();
  if (!node.expected.empty() && error.kind == Error::Kind::other) {
    return fail(Error::Kind::not_evaluated,
                "cannot evaluate '{}': expected {}, found {}; the debugger says: {}", node.text,
                node.expected, node.symbol.empty() ? "the end" : fmt::format("'{}'", node.symbol),
                error.message);
  }
  return fail(Error::Kind::not_evaluated, "cannot evaluate '{}': {}{}", node.text, error.message,
              error.kind == Error::Kind::would_run_code
                  ? ", which only a call written as f(...) may do"
                  : "");
}

/// GDB casts an object to a number by taking its first bytes for one.
Result<void> Evaluator::check_cast(const Node& node) {
  const bool is_cast =
      node.kind == Node::Kind::native
          ? node.children.size() == 1 && node.text.starts_with('(')
          : node.kind == Node::Kind::call && node.symbol != "sizeof" && node.symbol != "alignof";
  if (!is_cast || has_call(node.text)) return {};
  const Node& operand = node.children.back();
  const Term found = term(operand).value_or(Term{});
  const std::string_view type = node.text.substr(0, operand.text.data() - node.text.data());
  if (!found.object || found.object->type().kind() != Type::Kind::record || !is_tensor(found) ||
      type.find_first_of("&:") != npos)
    return {};
  return fail("a tensor cannot be cast to a number: write {}.astype(DTYPE), or leave the cast out",
              operand.text);
}

/// Gives the node's text for the debugger. A part that would need the program's operators, or
/// that we have already computed or called, is replaced by its value.
Result<std::string> Evaluator::spelled(const Node& node) {
  if (is_in_kernel(program())) return std::string(node.text);
  TRY(check_cast(node));
  const bool may_call = has_call(node.text);
  std::string text;
  const char* copied = node.text.data();
  for (const Node& child : node.children) {
    text.append(copied, child.text.data() - copied);
    copied = child.text.data() + child.text.size();

    // The debugger knows nothing of Python's variables, and may have a symbol of the same name.
    if (is_python_path(child)) {
      text += TRY(as_source(TRY(python_number(node, child))));
      continue;
    }
    const auto known = terms_.find(&child);
    const bool is_called = known != terms_.end() && known->second &&
                           !known->second->is_undecided() && has_call(child.text);
    const bool is_ours = child.kind == Node::Kind::call && is_function_name(child.symbol) &&
                         node.kind != Node::Kind::member;
    // In `float[3]`, the start of what looks like a path is a type.
    const bool is_followed =
        !may_call && has_operator_step(child) && ask_debugger(program(), root_name(child.text));
    if (!is_called && !is_ours && !is_followed) {
      text += TRY(spelled(child));
      continue;
    }
    const Object value = TRY(object(child));
    const std::string source =
        value.type().kind() == Type::Kind::array ? "" : TRY(about_value(as_source(value)));
    if (!is_followed && (source.empty() || (!value.value().held && is_below_stack(value))))
      return fail("the result of '{}' cannot be passed on to the program without calling it again",
                  child.text);
    text += source.empty() ? std::string(child.text) : source;
  }
  return text.append(copied, node.text.data() + node.text.size());
}

Result<Term> Evaluator::stated(const Node& node) {
  const Term found = TRY(term(node));
  if (const auto box = found.object ? opened(*found.object) : fail("no object");
      box && is_box(box->type()))
    return Term{TRY(about_value(unboxed(*box)))};
  if (found.object && arguments_.has_flag("grad") && module_in(*found.object) &&
      arguments_.flag("grad"))
    return Term{.collection =
                    gradients_of(program(), TRY(about_value(collection_in(*found.object))))};
  const auto type = arguments_.flags.find("as");
  if (type == arguments_.flags.end() || !is_ggml_collection(type->second) || found.tensor ||
      found.collection)
    return found;
  const Object value = TRY(about_value(TRY(object(node)).alive()));
  const Address address = TRY(about_value(value.integer()));
  return Term{.collection =
                  TRY(about_value(ggml_collection(program(), *arguments_.flag("as"), address)))};
}

namespace {

bool has_own_member(const Object& owner, std::string_view name) {
  const TypePtr record = opened(owner).value_or(owner).value().type;
  return static_cast<bool>((record->target() ? record->target() : record)->field(name));
}

}  // namespace

Result<Term> Evaluator::member(const Node& node) {
  const Node& base = node.children[0];
  const Term whole = TRY(term(base));
  if (whole.indices && (node.symbol == "values" || node.symbol == "indices"))
    return Term{.tensor = node.symbol == "values" ? whole.tensor : whole.indices};
  const auto property = [&]() -> Result<Term> {
    const Descriptor self = TRY(tensor_reading(base, true));
    if (is_property_name(node.symbol)) return apply_method(self, node.symbol, {});
    return fail(Error::Kind::about_value, "{} has no member {}{}", self.header().type(),
                node.symbol,
                is_function_name(node.symbol) ? fmt::format(": write {}()", node.symbol) : "");
  };
  const auto by_key = [&](const Collection& collection) -> Result<Term> {
    return Term{.collection = TRY(about_value(under_key(collection, node.symbol)))};
  };
  if (whole.collection && !is_property_name(node.symbol)) return by_key(*whole.collection);
  if (whole.tensor || whole.collection || (whole.is_undecided() && is_property_name(node.symbol)))
    return property();

  Object owner = TRY(object(base));
  // In a kernel, only the debugger knows which of the device's memories an address is in.
  if (is_in_kernel(program()) && !has_call(node.text) && !is_property_name(node.symbol))
    return Term{TRY(about_value(ask_debugger(program(), node.text)))};
  const bool is_pointer = owner.type().kind() == Type::Kind::pointer;
  // A member of the program's own wins over a property of the same name.
  if (is_property_name(node.symbol) && (is_tensor(whole) || is_address(whole)) &&
      !has_own_member(owner, node.symbol))
    return property();
  owner = TRY(about_value(holder_of_members(owner, node, arguments_)));
  // The debug information usually lacks the members of libtorch's own modules.
  if (const auto module = owner.type().size() == 0 ? as_torch_module(owner) : std::nullopt) {
    const auto found = TRY(about_value(registered_member(program(), *module, node.symbol)));
    return found ? Term{found} : by_key(TRY(about_value(collection_in(owner))));
  }
  return Term{
      TRY(about_value(member_of(owner, node.symbol, node.text, is_pointer || !node.is_arrow())))};
}

Result<Term> Evaluator::indirection(const Node& node) {
  const Node& operand = node.children[0];
  // A host gives the value of a variable that is a number or a pointer, and not its address.
  const bool is_address_of_name = node.symbol == "&" && operand.bare().kind == Node::Kind::name;
  if (is_address_of_name || operand.kind == Node::Kind::native ||
      (is_in_kernel(program()) && !has_call(node.text)))
    return Term{TRY(native(node))};
  const Object value = TRY(object(operand));
  return Term{TRY(about_value(node.symbol == "*" ? look_inside(value) : address_of(value)))};
}

Result<Object> Evaluator::element(const Object& outer, const Node& subscript) {
  if (is_in_kernel(program()) && !has_call(subscript.text))
    return ask_debugger(program(), subscript.text);
  const Object whole = TRY(unboxed(is_optional(outer.type()) ? TRY(opened(outer)) : outer));
  const Type& type = whole.type();
  const auto start = static_cast<size_t>(subscript.symbol.data() - subscript.text.data()) + 1;
  const std::string_view text = subscript.text.substr(start, subscript.text.size() - start - 1);
  if (subscript.children.size() != 2 || trim(text).empty())
    return fail("expected one index into {}, found [{}]", printable(type.family()), text);
  // What looks like the slice `a::b` is a qualified name here.
  const Node& index =
      subscript.children[1].kind == Node::Kind::slice ? *TRY(parsed(text)) : subscript.children[1];

  if (has_unknown_bounds(type)) return whole.element(TRY(integer(index)));
  if (is_sequence(type) || has_items(type)) {
    // A breakpoint comes here at each hit, and should explore a container's type only once.
    const Object container = type.kind() == Type::Kind::record
                                 ? whole.part(0, program().intern(whole.value().type))
                                 : whole;
    if (is_sequence(type)) return TRY(as_sequence(container)).at(TRY(integer(index)));
    if (index.text.starts_with('"') && index.kind == Node::Kind::string)
      return item_at(container, TRY(unquoted_string(index.text)));
    if (is_tuple(type)) return item_at(container, TRY(integer(index)));
    return item_at(container, TRY(key_from(TRY(TRY(object(index)).alive()), container)));
  }
  if (const auto module = module_in(whole); module && is_module_list(program(), *module))
    return child_of_module(program(), *module, TRY(integer(index)));
  const Object pointer = TRY(unwrap_pointer(TRY(whole.alive())));
  if (owns_one_object(type) && dtype_of(*pointer.type().target()) == nullptr) {
    const Object owned = TRY(pointer.dereference());
    if (!is_smart_pointer(owned.type())) return element(owned, subscript);
  } else if (pointer.type().kind() == Type::Kind::pointer) {
    return pointer.element(TRY(integer(index)));
  }
  return fail(
      "expected an array, a pointer, a vector, a span or a map before [{}], found {}, whose "
      "operator[] tensorpeek does not run",
      text, printable(type.family()));
}

}  // namespace tensorpeek
