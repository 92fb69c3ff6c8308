// The evaluator's `points.x`, which is the tensor of one member of each element of an array.

#include <fmt/ranges.h>

#include <algorithm>

#include "formatter/base/text.h"
#include "plugin/expressions/buffer.h"
#include "plugin/expressions/evaluator.h"
#include "plugin/expressions/functions.h"
#include "plugin/expressions/objects.h"
#include "plugin/libraries/arrays/structs.h"
#include "plugin/libraries/describe.h"
#include "plugin/runtime/containers.h"

namespace tensorpeek {

struct PickedMember {
  Object array;
  const Node* array_node;
  /// This locates the member in one element.
  Part part;
  /// A subscript before the member is applied after it. `part` had `inner_axes` at that point.
  const Node* subscript = nullptr;
  size_t inner_axes = 0;
};

namespace {

/// Whether the node is `a%x`, which is how Fortran writes a member.
bool is_component(const Node& node) {
  if (node.kind != Node::Kind::binary || node.symbol != "%") return false;
  const Node& left = node.children[0];
  return node.children[1].kind == Node::Kind::name &&
         (left.kind == Node::Kind::name || is_component(left));
}

/// Looks for the member in the part, and then in its elements.
std::optional<Part> member_in(const Program& program, const Part& part, std::string_view name) {
  const Type& type = *part.type;
  if (const auto field = ordinary_field(program, type, name)) {
    // Only some elements have the variant of a Rust enumeration, which spans all of its type.
    if (field->type->size() == type.size() && type.has_unlisted_members()) return std::nullopt;
    return Part{field->type, nested_layout(part.layout, {.offset = field->offset})};
  }
  const auto elements = elements_of(program, part);
  return elements ? member_in(program, *elements, name) : std::nullopt;
}

/// Returns the type of the elements as the array's descriptor has it, or null if it is no array.
TypePtr element_type_in(const Object& array, std::string_view member, bool may_be_pointer) {
  const Type& type = array.type();
  if (type.kind() == Type::Kind::strided_array) return type.target();
  if (is_sequence(type)) return innermost_type(array.value().type);
  if (type.kind() == Type::Kind::pointer) return may_be_pointer ? type.target() : nullptr;
  if (type.size() == 0 || is_property_name(member) ||
      !registry_of(array.program()).is_tensor(array.value().type))
    return nullptr;
  const auto tensor = read_with_library(array);
  return tensor ? tensor->element : nullptr;
}

/// Returns what the member is looked for in. `array->x` is C++'s, and means the first element.
std::optional<Object> holder_of(const Object& base, bool is_arrow, bool may_be_pointer) {
  if (is_arrow && base.type().kind() == Type::Kind::array) return std::nullopt;
  auto holder = opened(base);
  if (may_be_pointer) holder = holder.and_then(unwrap_pointer);
  if (holder && holder->type().kind() == Type::Kind::pointer && (is_arrow || !may_be_pointer))
    holder = look_inside(*holder);
  if (!holder) return std::nullopt;
  const bool is_class = holder->type().kind() == Type::Kind::record;
  return is_class ? holder->part(0, base.program().intern(holder->value().type)) : *holder;
}

/// Fails if the subscript would reach past the array's own axes, into those of the member.
Result<void> check_outer_subscript(const Node& subscript, size_t axes) {
  const auto entries = std::span(subscript.children).subspan(1);
  const size_t indices = entries.size() - std::ranges::count(entries, "None", &Node::text);
  if (indices <= axes && std::ranges::count(entries, Node::Kind::ellipsis, &Node::kind) == 0)
    return {};
  return fail(Error::Kind::about_value,
              "before a member, expected a subscript with {} at most and no '...'",
              axes == 1 ? "one index" : fmt::format("{} indices", axes));
}

/// The error for a member that makes no tensor.
Failure no_numbers_in(const Program& program, const PickedMember& picked, const Node& node) {
  const TypePtr type = innermost_type(picked.part.type);
  const bool is_plain_struct = type && !type->fields().empty() &&
                               (type == picked.part.type || is_fixed_array(*picked.part.type)) &&
                               !registry_of(program).knows(type) &&
                               !type->family().starts_with("std::");
  if (is_plain_struct) return no_numbers(program, type, node.text);
  return fail(
      "expected a member that holds numbers in place, found {}: pick one element first, as in "
      "{}[0]",
      printable(picked.part.type->family()), picked.array_node->text);
}

}  // namespace

Result<std::optional<PickedMember>> Evaluator::structs_in(const Node& outer,
                                                          std::string_view member, bool is_arrow,
                                                          bool may_be_pointer) {
  if (auto picked = is_arrow ? std::nullopt : TRY(picked_member(outer, may_be_pointer)))
    return picked;
  const Node& node = outer.bare();
  const Result<Term> whole = term(outer);
  if (!whole) return std::nullopt;
  if (!whole->object && node.kind == Node::Kind::subscript && !is_arrow) {
    auto sliced = TRY(structs_in(node.children[0], member, false, false));
    if (!sliced || sliced->subscript != nullptr) return std::nullopt;
    sliced->subscript = &node;
    sliced->inner_axes = sliced->part.layout.rank();
    return sliced;
  }
  const auto array = whole->object && whole->python == 0
                         ? holder_of(*whole->object, is_arrow, may_be_pointer)
                         : std::nullopt;
  // A member of the container's own wins.
  if (!array || array->type().field(member)) return std::nullopt;
  const TypePtr element = element_type_in(*array, member, may_be_pointer);
  if (!element || element->kind() != Type::Kind::record || dtype_of(*element) != nullptr)
    return std::nullopt;
  return PickedMember{*array, &outer, {program().intern(element)}};
}

Result<std::optional<PickedMember>> Evaluator::picked_member(const Node& outer,
                                                             bool may_be_pointer) {
  const Node& node = outer.bare();
  const bool is_fortran = is_component(node);
  if (node.kind != Node::Kind::member && !is_fortran) return std::nullopt;
  const std::string_view name = is_fortran ? node.children[1].text : node.symbol;
  auto picked =
      TRY(structs_in(node.children[0], name, !is_fortran && node.is_arrow(), may_be_pointer));
  if (!picked || (is_fortran && picked->array.type().kind() != Type::Kind::strided_array))
    return std::nullopt;
  if (const auto part = member_in(program(), picked->part, name)) {
    picked->part = *part;
    return picked;
  }
  const Type& type = *picked->part.type;
  if (is_property_name(name) || !is_sequence(picked->array.type()) || type.fields().empty())
    return std::nullopt;
  return fail(Error::Kind::about_value,
              "its elements are {}, and cannot give a member {}: found {}",
              printable(type.family()), name,
              printable(fmt::to_string(fmt::join(member_names(type), ", "))));
}

Result<std::optional<Term>> Evaluator::member_of_each(const Node& node) {
  if (node.kind != Node::Kind::member && !is_component(node)) return std::nullopt;
  // With any other operand, or any step after this, the shape may be that of something else.
  const bool may_be_pointer =
      &node == only_operand_ && arguments_.has_flag("shape") && !describes_addresses();
  const auto picked = TRY(picked_member(node, may_be_pointer));
  if (!picked) return std::nullopt;
  const auto& [object, array_node, part, subscript, inner_axes] = *picked;
  auto contents = contents_of(program(), part);
  if (object.type().kind() == Type::Kind::pointer && (!contents || is_sequence(*part.type)))
    return std::nullopt;  // The shape is that of the first element's member.
  if (!contents && subscript != nullptr) return std::nullopt;  // The subscript is at fault.
  const auto refusal = [&] {
    return about_value<std::optional<Term>>(no_numbers_in(program(), *picked, node));
  };
  if (!contents) return refusal();

  TRY(check_pointer_width(program()));
  Flags flags = arguments_;
  flags.flags.erase("dtype");  // That would leave no members to pick.
  const Descriptor array =
      TRY(about_value(registry_of(program()).is_tensor(object.value().type)
                          ? read_with_library(object)
                          : describe_elements(object, array_node->text, flags)));
  arguments_.used_flags.merge(flags.used_flags);
  // The descriptor's elements may be arrays of the structs.
  Part element{array.element};
  while (element.type && is_fixed_array(*element.type))
    element = elements_of(program(), element).value_or(Part{});
  contents = contents_of(program(), Part{part.type, nested_layout(element.layout, part.layout)});
  if (!element.type || !contents) return refusal();
  const Descriptor tensor = TRY(about_value(numbers_in(program(), array, *contents)));
  has_seen_cuda_ = has_seen_cuda_ || tensor.device.kind == Device::Kind::cuda;
  if (subscript == nullptr) return Term{.tensor = tensor};
  TRY(check_outer_subscript(*subscript, array.layout.rank() + element.layout.rank() + inner_axes));
  return Term{.tensor = TRY(about_value(numpy_subscript(*subscript, tensor)))};
}

}  // namespace tensorpeek
