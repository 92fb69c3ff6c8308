#include "plugin/expressions/expression.h"

#include <algorithm>

#include "formatter/base/text.h"
#include "plugin/libraries/registry.h"
#include "plugin/runtime/containers.h"
#include "plugin/runtime/maps.h"
#include "plugin/runtime/pointer_like.h"
#include "plugin/target/cuda/cuda_memory.h"

namespace tensorpeek {
namespace {

class PointerTo : public Type {
 public:
  explicit PointerTo(TypePtr target)
      : Type(Kind::pointer, target->name() + " *", sizeof(Address)), pointee_(std::move(target)) {}

 private:
  TypePtr load_target() const override { return pointee_; }

  TypePtr pointee_;
};

Result<Object> ask_debugger(const Program& program, std::string_view expression) {
  return Object(program, TRY(program.evaluate(std::string(expression), has_call(expression))));
}

/// An expression for the object, with no operator of the program's. It names the type, so there is
/// none if that name means another type in this frame.
std::optional<std::string> cast_of_address(const Object& object) {
  if (!object.address()) return std::nullopt;
  std::string text = fmt::format("(*({} *){:#x})", object.type().name(), object.value().address);
  if (object.type().kind() != Type::Kind::record) return text;
  const TypePtr named = object.program().symbols().find_type(object.type().name());
  const auto is_alike = [](const Field& a, const Field& b) {
    return a.name == b.name && a.offset == b.offset && a.type->name() == b.type->name();
  };
  const bool is_another = named && named->size() > 0 &&
                          !std::ranges::equal(named->fields(), object.type().fields(), is_alike);
  return is_another ? std::nullopt : std::optional(text);
}

Result<Object> follow_all(Object object, const Path& path) {
  for (const Step& step : path.steps) {
    const auto next = follow(object, step);
    if (!next) return fail("'{}': {}", step.text, next.error().message);
    object = *next;
  }
  return object;
}

Result<Object> evaluate(const Program& program, std::string_view expression) {
  const Path path = parse_path(expression);
  return follow_all(TRY(evaluate_head(program, path)), path);
}

/// What a path with operators leads to, written as a cast of an address.
Result<std::string> without_operators(const Program& program, std::string_view text) {
  const Path path = parse_path(text);
  const auto is_dot = [](const Step& step) { return step.kind == Step::Kind::dot; };
  if (std::ranges::all_of(path.steps, is_dot)) return std::string(text);
  const auto head = ask_debugger(program, path.head);
  if (!head) return std::string(text);  // a type, as in `float[3]`
  const Object found = TRY(follow_all(*head, path));
  const Type& type = found.type();
  if (type.kind() == Type::Kind::pointer)
    return fmt::format("(({}){:#x})", type.name(), TRY(TRY(found.alive()).read<Address>()));
  if (type.kind() == Type::Kind::array) return std::string(text);
  return cast_of_address(found).value_or(std::string(text));
}

/// Whether a `*` or `&` after this text has one operand.
bool expects_operand(std::string_view text) {
  return text.empty() || text.ends_with("*)") ||
         std::string_view("(+-*/%,?").find(text.back()) != npos;
}

/// For `dims[0] * 2` and `(float*)buffers[i]`, which the debugger would need a call for.
Result<std::string> with_paths_followed(const Program& program, std::string_view expression) {
  if (has_call(expression) || is_in_kernel(program)) return std::string(expression);
  std::string text;
  while (!expression.empty()) {
    const std::string_view before = trim(text);
    const size_t signs = expects_operand(before)
                             ? std::min(expression.find_first_not_of("*&"), expression.size())
                             : 0;
    const size_t path = postfix_length(expression.substr(signs));
    const size_t length = std::max({signs + path, quoted_length(expression), size_t{1}});
    const std::string_view piece = expression.substr(0, length);
    const bool is_whole = path > 0 && !before.ends_with('.') && !before.ends_with("->");
    text += is_whole ? TRY(without_operators(program, piece)) : std::string(piece);
    expression.remove_prefix(length);
  }
  return text;
}

bool is_anonymous(const Field& field) {
  const std::string& name = field.type->name();
  return field.type->is_union() || name.ends_with('}') || name.ends_with(')');
}

/// The part of the object that C++ would find the member in, if it is an ordinary one. One that is
/// inherited may be hidden by a static member or a bit field, or be in two bases.
std::optional<Object> owner_of(const Object& object, std::string_view name) {
  const Type& type = object.type();
  if (std::ranges::count(type.fields(), name, &Field::name) > 0) return object;
  std::vector<Object> bases;
  for (const Field& field : type.fields()) {
    if (!field.name.empty() || !field.type->field(name)) continue;
    bases.push_back(object.part(field.offset, field.type));
    if (is_anonymous(field)) return owner_of(bases.back(), name);
  }
  return bases.size() == 1 && !type.declares(name) ? owner_of(bases[0], name) : std::nullopt;
}

/// The debugger knows of more members: static ones, bit fields, and those of virtual bases.
Result<Object> member_of(const Object& object, const Step& step, bool is_plain) {
  const TypePtr type = object.program().intern(object.value().type);
  if (const auto owner = owner_of(object.part(0, type), step.operand))
    return owner->member(step.operand);
  auto own = object.part(0, type).member(step.operand);
  if (type->family().starts_with("std::")) return own;
  TRY(object.alive());
  if (own) own = fail("{} has more than one member {}", printable(type->family()), step.operand);

  if (const auto cast = cast_of_address(object)) {
    auto found = ask_debugger(object.program(), fmt::format("{}.{}", *cast, step.operand));
    if (!found && found.error().kind == Error::Kind::would_run_code)  // LLDB, for a static member
      found = ask_debugger(object.program(), fmt::format("{}::{}", type->name(), step.operand));
    if (found) return found;
  }
  // Not every type has a name that the debugger can parse, but it may take a path with no operator.
  const std::string_view before = step.text.substr(0, step.text.find_last_of(".-"));
  if (is_plain && before.find_first_of("[(*-") == npos) {
    if (auto found = ask_debugger(object.program(), step.text)) return found;
  }
  return own;
}

Result<MapKey> evaluate_key(const Object& map, std::string_view text) {
  text = trim(text);
  if (const auto literal = parse_integer(text)) return *literal;
  if (!text.starts_with('"') || quoted_length(text) != text.size())
    return key_from(TRY(TRY(evaluate(map.program(), text)).alive()), map);
  std::string key;
  for (size_t at = 1; at + 1 < text.size(); ++at) {
    const bool escaped = text[at] == '\\';
    if (escaped) ++at;
    if (escaped && text[at] != '"' && text[at] != '\\')
      return fail(R"(expected \" or \\ as an escape in a key, found \{})", text[at]);
    key += text[at];
  }
  return key;
}

Result<Object> element_of(const Object& whole, std::string_view index) {
  const Program& program = whole.program();
  const Type& type = whole.type();
  if (trim(index).empty() || find_unnested(index, ",") != npos)
    return fail("expected one index into {}, found [{}]", printable(type.family()), index);
  if (has_unknown_bounds(type)) return whole.element(TRY(evaluate_integer(program, index)));
  if (is_map(type) || is_sequence(type)) {
    // A breakpoint comes here at each hit, and should explore a container's type only once.
    const bool is_named = type.kind() == Type::Kind::record;
    const Object container = is_named ? whole.part(0, program.intern(whole.value().type)) : whole;
    if (is_map(type)) {
      if (whole.value().origin == Value::Origin::saved) return elements_not_kept();
      return mapped_value(TRY(container.alive()), TRY(evaluate_key(container, index)));
    }
    return TRY(as_sequence(container)).at(TRY(evaluate_integer(program, index)));
  }
  if (registry_of(program).is_tensor(whole.value().type))
    return fail("a subscript on a tensor can only end the operand of a command");
  const Object pointer = TRY(unwrap_pointer(TRY(whole.alive())));
  const bool is_pointer = pointer.type().kind() == Type::Kind::pointer;
  if (owns_one_object(type) && dtype_of(*pointer.type().target()) == nullptr) {
    const Object owned = TRY(pointer.dereference());
    if (!is_smart_pointer(owned.type())) return element_of(owned, index);
  } else if (is_pointer) {
    return pointer.element(TRY(evaluate_integer(program, index)));
  }
  return fail(
      "expected an array, a pointer, a vector, a span or a map before [{}], found {}, whose "
      "operator[] tensorpeek does not run",
      index, printable(type.family()));
}

}  // namespace

Result<Object> evaluate_head(const Program& program, const Path& path) {
  auto object = ask_debugger(program, TRY(with_paths_followed(program, path.head)));
  if (object) return object;
  const auto& [reason, kind] = object.error();
  return fail(
      "cannot evaluate '{}': {}{}", path.head, reason,
      kind == Error::Kind::would_run_code ? ", which only a call written as f(...) may do" : "");
}

Result<Object> look_inside(const Object& object) {
  // The reader of an optional tensor needs no members, which the debug information may lack.
  const bool has_reader =
      is_optional(object.type()) && registry_of(object.program()).is_tensor(object.value().type);
  return has_reader && !has_optional_members(object) ? object.alive() : pointee(object);
}

Result<Object> follow(const Object& object, const Step& step) {
  // In a kernel, only the debugger knows which of the device's memories an address is in.
  if (is_in_kernel(object.program()) && !has_call(step.text))
    return ask_debugger(object.program(), step.text);

  const bool is_pointer = object.type().kind() == Type::Kind::pointer;
  if (step.kind == Step::Kind::subscript) return element_of(object, step.operand);
  if (step.kind == Step::Kind::star) return look_inside(object);
  // LLDB's compiler can crash on a g++ optional.
  if (step.kind == Step::Kind::value_call)
    return is_optional(object.type()) ? look_inside(object)
                                      : evaluate_head(object.program(), {step.text});
  if (step.kind == Step::Kind::address) {
    return Object(object.program(), scalar_value(std::make_shared<PointerTo>(object.value().type),
                                                 TRY(object.address())));
  }
  if (step.kind == Step::Kind::dot && !is_pointer) return member_of(object, step, true);
  return member_of(TRY(look_inside(object)), step, is_pointer);
}

Result<int64_t> evaluate_integer(const Program& program, std::string_view expression) {
  const bool is_octal =
      trim(expression).starts_with('0') && trim(expression).find_first_of("01234567", 1) == 1;
  if (const auto literal = parse_integer(expression); literal && !is_octal) return *literal;
  const Object object = TRY(evaluate(program, expression));
  const auto integer = object.alive().and_then([](const Object& live) { return live.integer(); });
  if (!integer) return fail("'{}': {}", expression, integer.error().message);
  // An unsigned `i - 1` that has wrapped around must not count from the end.
  if (*integer < 0 && object.type().kind() != Type::Kind::signed_integer)
    return fail("'{}' is {}, which is out of range", expression, static_cast<uint64_t>(*integer));
  return integer;
}

std::vector<std::string_view> integer_list(std::string_view list) {
  list = trim(list);
  if (!list.empty() && group_length(list) == list.size()) list = list.substr(1, list.size() - 2);
  const bool crossed = !list.starts_with("0x") && !list.starts_with('x') &&
                       list.find_first_not_of("0123456789xX ") == npos;
  auto parts = split_unnested(list, crossed ? "xX" : ",");
  if (parts.back().empty()) parts.pop_back();
  return parts;
}

Result<std::vector<int64_t>> evaluate_integers(const Program& program, std::string_view list) {
  std::vector<int64_t> integers;
  for (const std::string_view part : integer_list(list)) {
    if (part.empty())
      return fail("'{}' has an empty place: expected integers with commas between", list);
    integers.push_back(TRY(evaluate_integer(program, part)));
  }
  return integers;
}

}  // namespace tensorpeek
