#include "plugin/expressions/objects.h"

#include <algorithm>

#include "formatter/base/text.h"
#include "plugin/expressions/syntax.h"
#include "plugin/libraries/registry.h"
#include "plugin/libraries/type_erased.h"
#include "plugin/runtime/containers.h"
#include "plugin/runtime/maps.h"
#include "plugin/runtime/pointer_like.h"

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

bool is_anonymous(const Field& field) {
  const std::string& name = field.type->name();
  return field.type->is_union() || name.ends_with('}') || name.ends_with(')');
}

Address place_of(const Object& object) {
  return object.value().held ? object.value().slot : object.value().address;
}

}  // namespace

// An inherited member may be hidden by a static member or a bit field, or be in two bases.
std::optional<Field> ordinary_field(const Program& program, const Type& type,
                                    std::string_view name) {
  const auto own = std::ranges::find(type.fields(), name, &Field::name);
  if (own != type.fields().end()) return *own;
  std::vector<Field> bases;
  const auto in_last_base = [&] {
    auto found = ordinary_field(program, *bases.back().type, name);
    if (found) found->offset += bases.back().offset;
    return found;
  };
  for (const Field& field : type.fields()) {
    if (!field.name.empty() || !field.type->field(name)) continue;
    bases.push_back(field);
    if (is_anonymous(field)) return in_last_base();
  }
  if (bases.size() != 1 || type.declares(name) || program.symbols().has_unlisted_static(type, name))
    return std::nullopt;
  return in_last_base();
}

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

Result<Object> member_of(const Object& object, std::string_view name, std::string_view path,
                         bool is_plain) {
  const TypePtr type = object.program().intern(object.value().type);
  if (const auto field = ordinary_field(object.program(), *type, name)) {
    const Object found = object.part(field->offset, field->type);
    return found.type().kind() == Type::Kind::reference ? TRY(found.alive()).dereference() : found;
  }
  auto hidden = object.part(0, type).member(name);
  if (type->family().starts_with("std::")) return hidden;
  TRY(object.alive());

  if (const auto cast = cast_of_address(object)) {
    auto found = ask_debugger(object.program(), fmt::format("{}.{}", *cast, name));
    if (!found && found.error().kind == Error::Kind::would_run_code)  // LLDB, for a static member
      found = ask_debugger(object.program(), fmt::format("{}::{}", type->name(), name));
    if (found) return found;
  }
  // Not every type has a name that the debugger can parse, but it may take a path with no operator.
  const std::string_view before = path.substr(0, path.find_last_of(".-"));
  if (is_plain && before.find_first_of("[(*-") == npos) {
    // LLDB follows a path to a base's member even if a static member hides it.
    auto found = ask_debugger(object.program(), path);
    if (found && (!hidden || place_of(*found) != place_of(*hidden))) return found;
  }
  if (!hidden) return hidden;
  return fail("{} has more than one member {}", printable(type->family()), name);
}

Result<Object> ask_debugger(const Program& program, std::string_view expression) {
  return Object(program, TRY(program.evaluate(std::string(expression), has_call(expression))));
}

Result<Object> look_inside(const Object& object) {
  // The reader of an optional tensor needs no members, which the debug information may lack.
  const bool has_reader =
      is_optional(object.type()) && registry_of(object.program()).is_tensor(object.value().type);
  return has_reader && !has_optional_members(object) ? object.alive() : pointee(object);
}

Result<Object> opened(Object object) {
  const Registry& registry = registry_of(object.program());
  for (int depth = 0; depth < 8; ++depth) {
    const Type& type = object.type();
    TypePtr owned = owns_one_object(type) ? type.template_argument(0) : nullptr;
    // The debug information has a pointer where Rust has a reference.
    if (type.kind() == Type::Kind::pointer && is_rust_vector(*type.target())) owned = type.target();
    const bool opens = owned ? registry.knows(owned) || is_sequence(*owned) ||
                                   is_bit_vector(*owned) || is_map(*owned) ||
                                   is_type_erased(*owned) || is_optional(*owned)
                             : is_optional(type) && !registry.is_tensor(object.value().type);
    if (!opens) break;
    object = TRY(look_inside(object));
  }
  return object;
}

Result<Object> address_of(const Object& object) {
  return Object(object.program(), scalar_value(std::make_shared<PointerTo>(object.value().type),
                                               TRY(object.address())));
}

Object integer_object(const Program& program, int64_t value) {
  Value made = scalar_value(std::make_shared<Type>(Type::Kind::signed_integer, "long", 8), value);
  made.origin = Value::Origin::checked;
  return {program, made};
}

}  // namespace tensorpeek
