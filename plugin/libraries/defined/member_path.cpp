#include "plugin/libraries/defined/member_path.h"

#include <algorithm>

#include "formatter/base/text.h"
#include "plugin/runtime/containers.h"

namespace tensorpeek {

MemberPath take_member_path(std::string_view& text) {
  MemberPath path;
  std::string_view rest = text;
  const auto take = [&](std::string_view prefix) {
    const bool found = rest.starts_with(prefix);
    if (found) rest.remove_prefix(prefix.size());
    return found;
  };
  while (path.empty() || take(".") || take("->")) {
    const std::string name(rest.begin(), std::ranges::find_if_not(rest, is_identifier_character));
    if (name.empty()) break;
    take(name);
    path.emplace_back(name);
    for (size_t end = 0; rest.starts_with('[') && (end = rest.find(']')) != std::string_view::npos;
         rest.remove_prefix(end + 1)) {
      const auto index = parse_integer(rest.substr(1, end - 1));
      if (!index) break;
      path.emplace_back(*index);
    }
    text = rest;
  }
  return path;
}

Result<MemberPath> parse_member_path(std::string_view text) {
  std::string_view rest = trim(text);
  MemberPath path = take_member_path(rest);
  if (!path.empty() && rest.empty()) return path;
  return fail(
      "expected a path of members such as impl->dims[0], found '{}'; functions are not called",
      printable(text));
}

Result<Object> follow(Object object, const MemberPath& path) {
  for (const auto& step : path) {
    object = TRY(unwrap_pointer(object));
    const bool is_pointer = object.type().kind() == Type::Kind::pointer;
    if (const auto* name = std::get_if<std::string>(&step)) {
      object = TRY((is_pointer ? TRY(object.dereference()) : object).member(*name));
    } else {
      const int64_t index = std::get<int64_t>(step);
      object = TRY(is_pointer ? object.element(index) : TRY(as_sequence(object)).at(index));
    }
  }
  return object;
}

Result<TypePtr> check_members(const Program& program, TypePtr type, const MemberPath& path) {
  for (const auto& step : path) {
    const auto* name = std::get_if<std::string>(&step);
    if (name == nullptr && !is_any_pointer(*type) && !is_sequence(*type))
      return fail("expected an array or a container, found {}", printable(type->name()));
    if (name == nullptr || is_any_pointer(*type)) type = held_type_of(*type);
    if (!type || type->size() == 0) return nullptr;
    if (name == nullptr) continue;
    const auto field = type->field(*name);
    if (!field) return failure(Object(program, {type}).member(*name).error());
    type = field->type->kind() == Type::Kind::reference ? field->type->target() : field->type;
  }
  return type;
}

bool is_any_pointer(const Type& type) {
  return type.kind() == Type::Kind::pointer || is_smart_pointer(type);
}

TypePtr held_type_of(const Type& type) {
  if (type.target()) return type.target();
  const TypePtr argument = type.template_argument(0);
  const bool owns_array =
      is_smart_pointer(type) && argument && argument->kind() == Type::Kind::array;
  return owns_array ? argument->target() : argument;
}

}  // namespace tensorpeek
