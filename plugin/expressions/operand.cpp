#include "plugin/expressions/operand.h"

#include <algorithm>

#include "formatter/base/text.h"
#include "plugin/expressions/buffer.h"
#include "plugin/expressions/ggml_collection.h"
#include "plugin/expressions/objects.h"
#include "plugin/libraries/arrays/contents.h"
#include "plugin/libraries/describe.h"
#include "plugin/libraries/type_erased.h"
#include "plugin/runtime/containers.h"
#include "plugin/target/bases.h"

namespace tensorpeek {
namespace {

bool is_number_type(const TypePtr& type) {
  return type && (dtype_of(*type) != nullptr || type->wide_format() != WideFormat::none);
}

/// Whether `--shape` gives the length of an array of fixed-size tensors that starts at the pointer.
bool counts_tensors(const Object& pointer, const Flags& arguments) {
  return pointer.type().kind() == Type::Kind::pointer && arguments.has_flag("shape") &&
         !arguments.has_flag("dtype") && contents_of(pointer.program(), pointer.type().target());
}

bool is_always_by_pointer(const Registry& registry, const Type& type) {
  const auto match = registry.match(type).value_or(std::nullopt);
  return match && match->entry->is_always_by_pointer;
}

std::string without_alias(const std::string& name) {
  for (const Library* library : built_in_libraries()) {
    const auto alias = std::ranges::find(library->aliases, name, &Library::Alias::name);
    if (alias != library->aliases.end()) return std::string(alias->type);
  }
  return name;
}

Failure holds_many(std::string_view type) {
  return fail("a {} holds many tensors: pick one with its name in quotes and brackets", type);
}

}  // namespace

Result<Object> reinterpret(const Object& object, const std::string& name) {
  if (is_ggml_collection(name)) return holds_many(name);
  const Program& program = object.program();
  TypePtr type = program.symbols().find_type(name);  // a Python process has none
  if (!type) type = type_named(without_alias(name));
  if (!registry_of(program).is_tensor(type) && !is_type_erased(*type))
    return fail("--as takes a tensor type, such as at::Tensor, found '{}'", name);
  if (is_python_handle(object.type())) return object;  // it knows its own class
  if (object.type().kind() == Type::Kind::pointer) TRY(TRY(object.alive()).dereference());
  if (object.type().kind() != Type::Kind::record)
    return Object(program, {type, static_cast<Address>(TRY(TRY(object.alive()).integer())), nullptr,
                            Value::Origin::checked});
  const auto base = find_base(
      object.type(), [&](const Type& candidate) { return candidate.name() == type->name(); });
  return object.part(base ? base->offset : 0, type);
}

Result<Descriptor> describe_operand(const Object& operand, std::string_view name,
                                    const Flags& arguments, bool is_alone) {
  const Registry& registry = registry_of(operand.program());
  if (arguments.has_flag("as") && (is_alone || !registry.is_tensor(operand.value().type)))
    return describe(TRY(unwrap_type_erased(TRY(reinterpret(operand, *arguments.flag("as"))))));
  Object object = TRY(unwrap_type_erased(operand));
  // A breakpoint comes here at each hit, and should explore a container's type only once.
  if (object.type().kind() == Type::Kind::record)
    object = object.part(0, object.program().intern(object.value().type));
  const TypePtr pointee =
      object.type().kind() == Type::Kind::pointer ? object.type().target() : nullptr;
  if (pointee && is_ggml_collection(pointee->name())) return holds_many(pointee->name());
  if (!TRY(registry.match(pointee ? *pointee : object.type())) ||
      (is_alone && counts_tensors(object, arguments)))
    return describe_buffer(object, name, arguments);
  if (is_alone)
    TRY(refuse_buffer_flags(arguments, printable(object.type().name()) + ", which knows its own"));
  return describe(object);
}

std::span<const Flag> tensor_flags() {
  static constexpr auto flags = std::to_array<Flag>({
      {"shape", "SIZES",
       "Reads a pointer, address or flat container as a tensor: 3,4 or rows,cols or -1,3"},
      {"dtype", "DTYPE", "The type of its elements, such as float32 or bf16"},
      {"strides", "STRIDES", "The distance between its elements on each axis, in elements"},
      {"order", "C|F", "Whether its rows (C) or its columns (F) are contiguous"},
      {"ld", "SIZE", "Its leading dimension: the distance from one of those to the next"},
      {"device", "DEVICE", "Where it is, cpu or cuda, if the memory map does not show that"},
      {"as", "TYPE", "Reads the tensor of this type that is at an address"},
      {"grad", "", "Takes the tensor's gradient"},
      {"sync", "", "First waits for the whole GPU; this ends a graph capture that is in progress"},
  });
  return flags;
}

bool takes_numpy_subscripts(const Object& object, const Flags& arguments, size_t rank_of_shape) {
  const Type& type = object.type();
  const Registry& registry = registry_of(object.program());
  if (registry.knows(object.value().type) || is_type_erased(type)) return true;
  if (type.is_integer() || type.kind() == Type::Kind::strided_array || is_bit_vector(type))
    return true;
  if (is_sequence(type) && !has_unknown_bounds(type)) {
    auto sequence = as_sequence(object);
    while (sequence && is_fixed_array(sequence->first.type())) {
      if (arguments.has_flag("shape"))
        return false;  // The shape is that of the row that is picked.
      sequence = as_sequence(sequence->first);
    }
    return !sequence || (!arguments.has_flag("as") && is_number_type(sequence->first.value().type));
  }
  const TypePtr target = type.target();
  if (!target) return false;
  size_t rank_of_row = 0;
  for (const Type* row = target.get(); row->kind() == Type::Kind::array; row = row->target().get())
    ++rank_of_row;
  if (rank_of_row > 0) return rank_of_shape > rank_of_row;
  return is_number_type(target) || target->name() == "void" ||
         is_always_by_pointer(registry, *target);
}

bool acts_as_tensor(const Object& object, const Flags& arguments) {
  const auto bare = opened(object).and_then(unwrap_pointer);
  if (!bare) return true;  // Reading it will give the reason, such as an empty optional.
  const Type& type = bare->type();
  const Registry& registry = registry_of(object.program());
  if (registry.knows(bare->value().type) || is_type_erased(type) ||
      type.kind() == Type::Kind::strided_array || is_bit_vector(type))
    return true;
  if (is_sequence(type)) {
    const Program& program = object.program();
    const bool is_class = type.kind() == Type::Kind::record;
    const TypePtr element =
        innermost_type(is_class ? program.intern(bare->value().type) : bare->value().type);
    if (!element || arguments.has_flag("dtype")) return arguments.has_flag("dtype");
    return is_bit_vector(*element) || contents_of(program, element) ||
           (element->kind() == Type::Kind::pointer && arguments.has_flag("shape"));
  }
  return type.kind() == Type::Kind::pointer &&
         (registry.knows(type.target()) || arguments.has_flag("shape") || arguments.has_flag("as"));
}

bool acts_as_pointer(const Object& object, const Flags& arguments) {
  const Type& type = object.type();
  if (type.kind() == Type::Kind::array)
    return arguments.has_flag("shape") || !is_number_type(innermost_type(object.value().type));
  return type.kind() == Type::Kind::pointer && !is_type_erased(type) &&
         !is_always_by_pointer(registry_of(object.program()), *type.target());
}

}  // namespace tensorpeek
