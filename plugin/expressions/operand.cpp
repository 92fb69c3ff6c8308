#include "plugin/expressions/operand.h"

#include <algorithm>
#include <array>

#include "formatter/array/subscript.h"
#include "formatter/base/text.h"
#include "plugin/expressions/buffer.h"
#include "plugin/expressions/expression.h"
#include "plugin/expressions/stored.h"
#include "plugin/libraries/describe.h"
#include "plugin/libraries/type_erased.h"
#include "plugin/runtime/containers.h"
#include "plugin/runtime/maps.h"
#include "plugin/runtime/pointer_like.h"
#include "plugin/target/bases.h"

namespace tensorpeek {
namespace {

bool is_single_index(std::string_view subscript) {
  return find_unnested(subscript, ",:") == std::string_view::npos && trim(subscript) != "..." &&
         trim(subscript) != "None";
}

bool is_number(const TypePtr& type) { return type && dtype_of(*type) != nullptr; }

/// Whether `--shape` is that of one row of an array of arrays, so that an index picks the row
/// first.
bool is_shape_of_row(const Type& row, const Flags& arguments) {
  if (!arguments.has_flag("shape")) return false;
  size_t rank = 0;
  for (const Type* inner = &row; inner->kind() == Type::Kind::array; inner = inner->target().get())
    ++rank;
  return integer_list(arguments.flags.at("shape")).size() <= rank;
}

/// Whether a subscript on this object is NumPy's, and not C++'s on the way to the tensor.
bool takes_our_subscript(const Object& object, const Flags& arguments) {
  const Type& type = object.type();
  const Registry& registry = registry_of(object.program());
  if (registry.knows(object.value().type) || is_type_erased(type)) return true;
  if (type.is_integer() || type.kind() == Type::Kind::strided_array) return true;
  if (is_sequence(type) && !has_unknown_bounds(type)) {
    auto sequence = as_sequence(object);
    while (sequence && is_fixed_array(sequence->first.type())) {
      if (arguments.has_flag("shape")) return false;  // that of the row which the index picks
      sequence = as_sequence(sequence->first);
    }
    return !sequence || (!arguments.has_flag("as") && is_number(sequence->first.value().type));
  }
  const TypePtr target = type.target();
  if (!target) return false;
  if (target->kind() == Type::Kind::array)
    return arguments.has_flag("shape") && !is_shape_of_row(*target, arguments);
  const auto match = registry.match(*target).value_or(std::nullopt);
  return is_number(target) || target->name() == "void" ||
         (match && match->entry->is_always_by_pointer);
}

bool is_subscript(const Step& step) { return step.kind == Step::Kind::subscript; }

/// Looks into optionals, and into smart pointers to one object that a command can use.
Result<Object> opened(Object object) {
  const Registry& registry = registry_of(object.program());
  for (int depth = 0; depth < 8; ++depth) {
    const Type& type = object.type();
    const TypePtr owned = owns_one_object(type) ? type.template_argument(0) : nullptr;
    const bool opens = owned ? registry.knows(owned) || is_sequence(*owned) || is_map(*owned) ||
                                   is_type_erased(*owned) || is_optional(*owned)
                             : is_optional(type) && !registry.is_tensor(object.value().type);
    if (!opens) break;
    object = TRY(look_inside(object));
  }
  return object;
}

/// Takes the steps that are C++'s, and leaves the subscripts that are NumPy's.
Result<Object> walk_to_tensor(Object object, std::span<const Step>& steps, const Flags& arguments) {
  for (; !std::ranges::all_of(steps, is_subscript); steps = steps.subspan(1))
    object = TRY(follow(object, steps.front()));
  for (;; steps = steps.subspan(1)) {
    object = TRY(opened(object));
    Object bare = TRY(unwrap_pointer(object));
    if (steps.empty()) return bare;
    if (!is_map(object.type()) &&
        (!is_single_index(steps.front().operand) || takes_our_subscript(bare, arguments))) {
      return bare;
    }
    object = TRY(follow(object, steps.front()));
  }
}

std::string without_alias(const std::string& name) {
  for (const Library* library : built_in_libraries()) {
    const auto alias = std::ranges::find(library->aliases, name, &Library::Alias::name);
    if (alias != library->aliases.end()) return std::string(alias->type);
  }
  return name;
}

/// `--as`: the value is the address of an object of that type, or is one itself.
Result<Object> reinterpret(const Object& object, const std::string& name) {
  const Program& program = object.program();
  TypePtr type = program.symbols().find_type(name);  // a Python process has none
  if (!type) type = type_named(without_alias(name));
  if (!registry_of(program).is_tensor(type) && !is_type_erased(*type))
    return fail("--as takes a tensor type, such as at::Tensor, found '{}'", name);
  if (is_python_handle(object.type())) return object;  // it knows its own class
  if (object.type().kind() != Type::Kind::record)
    return Object(program, {type, static_cast<Address>(TRY(TRY(object.alive()).integer())), nullptr,
                            Value::Origin::checked});
  const auto base = find_base(
      object.type(), [&](const Type& candidate) { return candidate.name() == type->name(); });
  return object.part(base ? base->offset : 0, type);
}

/// `is_alone` is false where there are two operands, and `--as` may be meant for the other.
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
  if (!TRY(registry.match(pointee ? *pointee : object.type())))
    return describe_buffer(object, name, arguments);
  if (is_alone)
    TRY(refuse_buffer_flags(arguments, printable(object.type().name()) + ", which knows its own"));
  return describe(object);
}

Result<Descriptor> sliced(const Program& program, Descriptor tensor,
                          std::span<const Step> subscripts) {
  const auto integer = [&](std::string_view text) { return evaluate_integer(program, text); };
  for (const Step& subscript : subscripts) {
    tensor.layout = TRY(apply_subscript(
        tensor.layout, TRY(parse_subscript(subscript.operand, integer)), tensor.dtype->name));
    tensor.marks = tensor.marks.of_view();
  }
  return tensor;
}

Result<Descriptor> resolve_stored(const Program& program, const Flags& arguments,
                                  std::string_view expression, size_t length, bool is_alone) {
  const std::string_view name = expression.substr(0, length);
  // A file's name is no expression, so another stands for it.
  const std::string renamed = fmt::format("x {}", expression.substr(length));
  const auto [head, subscripts] = parse_path(renamed);
  if (head != "x" || !std::ranges::all_of(subscripts, is_subscript))
    return fail("expected a subscript after {}, found '{}'", name, expression.substr(length));
  for (const Flag& flag : tensor_flags()) {
    if (is_alone && arguments.has_flag(flag.name))
      return fail("--{} is for values of the program, found {}", flag.name, name);
  }
  return sliced(program, TRY(describe_stored(program, name)), subscripts);
}

Result<Descriptor> resolve_operand(const Program& program, const Flags& arguments,
                                   std::string_view expression, bool is_alone) {
  if (trim(expression).empty()) return fail("expected a tensor, found nothing");
  if (const size_t length = stored_name_length(expression))
    return resolve_stored(program, arguments, expression, length, is_alone);
  TRY(check_pointer_width(program));
  const Path path = parse_path(expression);
  std::span<const Step> steps = path.steps;
  auto described = walk_to_tensor(TRY(evaluate_head(program, path)), steps, arguments)
                       .and_then([&](const Object& object) {
                         const size_t taken = path.steps.size() - steps.size();
                         const auto name = taken > 0 ? path.steps[taken - 1].text : path.head;
                         return describe_operand(object, name, arguments, is_alone);
                       });
  if (!described)
    return fail(Error::Kind::in_operand, "{}: {}", trim(expression), described.error().message);
  Descriptor tensor =
      arguments.flag("grad") ? TRY(describe_grad(program, *described)) : *std::move(described);
  return sliced(program, std::move(tensor), steps);
}

Result<void> check_flags_used(const Program& program, const Flags& arguments,
                              std::span<const Descriptor> tensors) {
  if (arguments.flag("sync")) {
    if (std::ranges::none_of(tensors, [](const Descriptor& tensor) {
          return tensor.device.kind == Device::Kind::cuda;
        }))
      return fail("--sync is for tensors on a CUDA device, found one on {}",
                  tensors.front().device.name());
    if (program.memory().device_debugger() != nullptr)
      return fail(
          "--sync cannot wait in cuda-gdb, which suspends the GPU: step past a synchronisation");
  }
  for (const Flag& flag : tensor_flags()) {
    if (arguments.has_flag(flag.name) && !arguments.used_flags.contains(flag.name))
      return fail("--{} applies to no operand here, as each knows its own type, shape and place",
                  flag.name);
  }
  return {};
}

}  // namespace

std::span<const Flag> tensor_flags() {
  static constexpr auto flags = std::to_array<Flag>({
      {"shape", "SIZES",
       "Reads a pointer, address or flat container as a tensor: 3,4 or rows,cols"},
      {"dtype", "DTYPE", "The type of its elements, such as float32 or bf16"},
      {"strides", "STRIDES", "The distance between its elements on each axis, in elements"},
      {"device", "DEVICE", "Where it is, cpu or cuda, if the memory map does not show that"},
      {"as", "TYPE", "Reads the tensor of this type that is at an address"},
      {"grad", "", "Takes the tensor's gradient"},
      {"sync", "", "First waits for the whole GPU; this ends a graph capture that is in progress"},
  });
  return flags;
}

Result<std::vector<Descriptor>> resolve_tensors(const Program& program, const Flags& arguments,
                                                std::span<const std::string> expressions) {
  std::vector<Descriptor> tensors;
  for (const std::string& expression : expressions)
    tensors.push_back(
        TRY(resolve_operand(program, arguments, expression, expressions.size() == 1)));
  TRY(check_flags_used(program, arguments, tensors));
  return tensors;
}

}  // namespace tensorpeek
