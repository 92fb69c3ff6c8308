// The evaluator's Python side: variables, attributes and items, which are all read from memory.

#include "formatter/base/text.h"
#include "plugin/expressions/evaluator.h"
#include "plugin/expressions/functions.h"
#include "plugin/expressions/objects.h"
#include "plugin/expressions/python_search.h"
#include "plugin/libraries/describe.h"
#include "plugin/libraries/python/parts.h"
#include "plugin/libraries/type_erased.h"
#include "plugin/runtime/python.h"

namespace tensorpeek {
namespace {

struct BoxedNumber {
  std::string_view python_class, c_type;
  Type::Kind kind;
  int bytes;
};

/// Each of these holds its value just after its header. NumPy's float64 is a float.
constexpr auto boxed_numbers = std::to_array<BoxedNumber>({
    {"float", "double", Type::Kind::real, 8},
    {"numpy.float32", "float", Type::Kind::real, 4},
    {"numpy.int64", "long", Type::Kind::signed_integer, 8},
    {"numpy.int32", "int", Type::Kind::signed_integer, 4},
});

/// A term that is Python's exists only once the interpreter has been found.
Python python_of(const Program& program) { return **find_python(program); }

Object held_number(const Program& program, TypePtr type, uint64_t bits) {
  Value made = scalar_value(std::move(type), bits);
  made.origin = Value::Origin::checked;
  return {program, made};
}

Result<Term> python_term(const Python& python, Address object) {
  const Program& program = python.program;
  const PythonClass& type = *TRY(class_of(python, object));
  if (mask_of(python, object) != 0)
    return Term{.tensor = TRY(describe_python_tensor(program, object)), .python = object};
  Term term{.object = python_object(program, object), .python = object};
  if (type.is_a("bool")) {
    term.object = held_number(program, std::make_shared<Type>(Type::Kind::boolean, "bool", 1),
                              TRY(python_integer(python, object)));
  } else if (type.has(PythonClass::is_int)) {
    term.object = integer_object(program, TRY(python_integer(python, object)));
  }
  for (const auto& [python_class, c_type, kind, bytes] : boxed_numbers) {
    if (!type.is_a(python_class)) continue;
    uint64_t bits = 0;
    TRY(program.read(object + python_header_bytes,
                     std::as_writable_bytes(std::span(&bits, 1)).first(bytes)));
    term.object =
        held_number(program, std::make_shared<Type>(kind, std::string(c_type), bytes), bits);
  }
  return term;
}

/// Returns a tensor's `data`, which is its stored elements with no mask and no gradient.
Result<Term> stored_elements(const Program& program, Address object) {
  Descriptor tensor = TRY(describe(TRY(unwrap_type_erased(python_object(program, object)))));
  tensor.marks.requires_grad = false;
  tensor.marks.grad_fn.clear();
  tensor.grad = nullptr;
  return Term{.tensor = std::move(tensor)};
}

Failure not_run(const Node& callee) {
  return fail("{} is Python's, and tensorpeek runs no Python code", callee.text);
}

bool is_tensor_attribute(std::string_view name) { return is_property_name(name) || name == "data"; }

bool is_method_call(const Node& node) {
  return node.kind == Node::Kind::call && node.children[0].kind == Node::Kind::member;
}

}  // namespace

Result<std::optional<Term>> Evaluator::python_step(const Node& node) {
  if (node.kind == Node::Kind::name) {
    const Address variable = TRY(find_python_variable(program(), node.text));
    if (variable == 0) return std::nullopt;
    return TRY(about_value(python_term(python_of(program()), variable)));
  }
  if (is_method_call(node)) {
    const Node& method = node.children[0];
    if (!is_python_path(method.children[0])) return std::nullopt;
    const Term base = TRY(term(method.children[0]));
    // `np.sum(x)` is not our method `sum` of `np`.
    if (is_python_container(base)) return not_run(method);
    if (base.python != 0)
      TRY(about_value(check_not_overridden(python_of(program()), base.python, method.symbol)));
  }
  if (node.kind != Node::Kind::member && node.kind != Node::Kind::subscript) return std::nullopt;

  const Term whole = TRY(term(node.children[0]));
  if (whole.python == 0) return std::nullopt;
  const Python python = python_of(program());
  const bool is_subscript = node.kind == Node::Kind::subscript;
  if (!is_python_container(whole)) {
    const std::string_view name = is_subscript ? "__getitem__" : node.symbol;
    if (is_subscript || is_tensor_attribute(name)) {
      TRY(about_value(check_not_overridden(python, whole.python, name)));
      if (name != "data") return std::nullopt;
      return TRY(about_value(stored_elements(program(), whole.python)));
    }
    if (const Address mask = node.symbol == "mask" ? mask_of(python, whole.python) : 0)
      return TRY(about_value(python_term(python, mask)));
  }
  if (is_subscript) return TRY(about_value(python_subscript(whole, node)));
  const Address attribute = TRY(about_value(python_attribute(python, whole.python, node.symbol)));
  return TRY(about_value(python_term(python, attribute)));
}

Result<Object> Evaluator::python_number(const Node& parent, const Node& path) {
  if (parent.kind == Node::Kind::call && &path == parent.children.data()) return not_run(path);
  const Object number = TRY(object(path));
  if (number.value().held) return number;
  return fail("expected a number in '{}', found the Python object {}", parent.text, path.text);
}

bool Evaluator::is_python_container(const Term& term) const {
  return term.python != 0 && python_kind(python_of(program()), term.python) != PythonKind::tensor;
}

bool Evaluator::is_python_path(const Node& node) const {
  if (node.kind == Node::Kind::name)
    return find_python_variable(program(), node.text) != Address{0};
  return (node.kind == Node::Kind::member || node.kind == Node::Kind::subscript ||
          node.kind == Node::Kind::group) &&
         is_python_path(node.children[0]);
}

Result<Collection> Evaluator::python_tensors(const Term& whole) const {
  return python_collection(python_of(program()), whole.python);
}

Result<Term> Evaluator::python_subscript(const Term& whole, const Node& node) {
  const Python python = python_of(program());
  const std::string type = TRY(class_of(python, whole.python))->name;
  const auto how = TRY(subscripting_of(python, *TRY(class_of(python, whole.python))));
  const Node& entry = node.children[1];
  // `model["fc.weight"]` is one of the names that `tensor list model` shows.
  if (!how && entry.kind == Node::Kind::string) {
    if (const Collection inside = TRY(python_tensors(whole)); !inside.empty())
      return keyed(inside, node);
  }
  if (!how) return fail("tensorpeek takes no subscript on a Python {}", type);
  if (node.children.size() != 2 || entry.kind == Node::Kind::slice)
    return fail("expected one index or key into a Python {}, found {}", type,
                node.text.substr(node.symbol.data() - node.text.data()));

  PythonKey key;
  const Term index = term(entry).value_or(Term{});
  if (entry.kind == Node::Kind::string) {
    key = TRY(unquoted_string(entry.text));
  } else if (index.python == 0 || !index.object ||
             index.object->type().kind() != Type::Kind::record) {
    key = TRY(integer(entry));
  } else if (const auto text = python_string(python, index.python)) {
    key = *text;
  } else {
    key = index.python;
  }
  return python_term(python, TRY(python_item(python, whole.python, *how, key)));
}

}  // namespace tensorpeek
