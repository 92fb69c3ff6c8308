#include "plugin/commands/operand.h"

#include <algorithm>
#include <array>

#include "formatter/subscript.h"
#include "formatter/text.h"
#include "plugin/commands/buffer.h"
#include "plugin/commands/expression.h"
#include "plugin/commands/stored.h"
#include "plugin/core/display.h"
#include "plugin/libraries/containers.h"
#include "plugin/libraries/holders.h"
#include "plugin/libraries/library.h"
#include "plugin/libraries/maps.h"
#include "plugin/libraries/wrappers.h"

namespace tensorpeek {
namespace {

/// These are never in arrays, so `pointer[1]` is a subscript on the tensor.
constexpr auto always_by_pointer = std::to_array<std::string_view>(
    {"ggml_tensor", "tagPyArrayObject", "tagPyArrayObject_fields", "OrtValue"});

bool is_single_index(std::string_view subscript) {
  return find_unnested(subscript, ",:") == std::string_view::npos && trim(subscript) != "..." &&
         trim(subscript) != "None";
}

bool is_number(const TypePtr& type) { return type && dtype_of(*type) != nullptr; }

/// Whether a subscript on this object is NumPy's, and not C++'s on the way to the tensor.
bool takes_our_subscript(const Object& object, const Arguments& arguments) {
  if (is_tensor(object.value().type) || refusal_of(object.type())) return true;
  if (is_holder(object.type())) return true;
  const bool by_address = arguments.flag("as").has_value();
  if (object.type().is_integer()) return true;
  if (is_sequence(object.type())) {
    auto sequence = as_sequence(object);
    while (sequence && is_fixed_array(sequence->first.type())) {
      if (arguments.flag("shape")) return false;  // that of the row which the index picks
      sequence = as_sequence(sequence->first);
    }
    return !sequence || (!by_address && is_number(sequence->first.value().type));
  }
  const TypePtr target = object.type().target();
  return target &&
         (is_number(target) || target->name() == "void" || target->kind() == Type::Kind::array ||
          std::ranges::count(always_by_pointer, target->family()) > 0);
}

bool is_subscript(const Step& step) { return step.kind == Step::Kind::subscript; }

/// Looks into optionals, and into smart pointers to one object that a command can use.
Result<Object> opened(Object object) {
  for (int depth = 0; depth < 8; ++depth) {
    const Type& type = object.type();
    const TypePtr owned = owns_one_object(type) ? type.template_argument(0) : nullptr;
    const bool opens = owned ? is_tensor(owned) || refusal_of(*owned) || is_sequence(*owned) ||
                                   is_map(*owned) || is_holder(*owned) || is_optional(*owned)
                             : is_optional(type) && !is_tensor(object.value().type);
    if (!opens) break;
    object = TRY(pointee(object));
  }
  return object;
}

/// Takes the steps that are C++'s, and leaves the subscripts that are NumPy's.
Result<Object> walk_to_tensor(Object object, std::span<const Step>& steps,
                              const Arguments& arguments) {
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

/// `--as`: the value is the address of an object of that type, or is one itself.
Result<Object> reinterpret(const Object& object, const std::string& name) {
  const Program& program = object.program();
  TypePtr type = program.debugger().find_type(name);  // a Python process has none
  if (!type) type = type_named(name == "torch::Tensor" ? "at::Tensor" : name);
  if (!is_tensor(type) && !is_holder(*type))
    return fail("--as takes a tensor type, such as at::Tensor, found '{}'", name);
  if (is_python_handle(object.type())) return object;  // it knows its own class
  if (object.type().kind() == Type::Kind::record) return object.part(0, type);
  return Object(program, {type, static_cast<Address>(TRY(object.integer()))});
}

Result<Descriptor> describe_operand(const Object& operand, std::string_view name,
                                    const Arguments& arguments, SpareFlags spare) {
  if (const auto type = arguments.flag("as");
      type && (spare == SpareFlags::refused || !is_tensor(operand.value().type)))
    return describe(TRY(unwrap_holder(TRY(reinterpret(operand, *type)))));
  Object object = TRY(unwrap_holder(operand));
  // A breakpoint comes here at each hit, and should explore a container's type only once.
  if (is_sequence(object.type()))
    object = object.part(0, object.program().intern(object.value().type));
  const bool points_to_tensor =
      object.type().kind() == Type::Kind::pointer && is_tensor(object.type().target());
  if (const auto refusal = refusal_of(object.type())) return tl::unexpected(*refusal);
  if (!is_tensor(object.value().type) && !points_to_tensor)
    return describe_buffer(object, name, arguments);
  if (spare == SpareFlags::refused)
    TRY(refuse_buffer_flags(arguments, printable(object.type().name()) + ", which knows its own"));
  return describe(object);
}

Result<Descriptor> sliced(const Program& program, Descriptor tensor,
                          std::span<const Step> subscripts) {
  const auto integer = [&](std::string_view text) { return evaluate_integer(program, text); };
  for (const Step& subscript : subscripts) {
    tensor.layout = TRY(apply_subscript(
        tensor.layout, TRY(parse_subscript(subscript.operand, integer)), tensor.dtype->name));
    tensor.marks.grad_fn.clear();  // a slice would have another
  }
  return tensor;
}

Result<Descriptor> resolve_stored(const Invocation& call, std::string_view expression,
                                  size_t length, SpareFlags spare) {
  const std::string_view name = expression.substr(0, length);
  // A file's name is no expression, so another stands for it.
  const std::string renamed = fmt::format("x {}", expression.substr(length));
  const auto [head, subscripts] = parse_path(renamed);
  if (head != "x" || !std::ranges::all_of(subscripts, is_subscript))
    return fail("expected a subscript after {}, found '{}'", name, expression.substr(length));
  for (const Flag& flag : tensor_flags()) {
    if (spare == SpareFlags::refused && call.arguments.flag(flag.name))
      return fail("--{} is for values of the program, found {}", flag.name, name);
  }
  return sliced(call.program, TRY(describe_stored(call.session, call.program, name)), subscripts);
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

Result<Descriptor> resolve_tensor(const Invocation& call, std::string_view expression,
                                  SpareFlags spare) {
  const Program& program = call.program;
  const Arguments& arguments = call.arguments;
  if (trim(expression).empty()) return fail("expected a tensor, found nothing");
  if (const size_t length = stored_name_length(expression))
    return resolve_stored(call, expression, length, spare);
  const Path path = parse_path(expression);
  std::span<const Step> steps = path.steps;
  auto described = walk_to_tensor(TRY(evaluate_head(program, path)), steps, arguments)
                       .and_then([&](const Object& object) {
                         const size_t taken = path.steps.size() - steps.size();
                         const auto name = taken > 0 ? path.steps[taken - 1].text : path.head;
                         return describe_operand(object, name, arguments, spare);
                       });
  if (!described) return fail("{}: {}", trim(expression), described.error().message);
  Descriptor tensor =
      arguments.flag("grad") ? TRY(describe_grad(program, *described)) : *std::move(described);
  return sliced(program, std::move(tensor), steps);
}

Result<Picture> picture_of(const Descriptor& tensor) {
  if (!tensor.absence.empty()) return fail("{}", tensor.absence);
  return as_picture(tensor.layout, *tensor.dtype, tensor.library.starts_with("opencv"));
}

DeviceAccess device_access(const Arguments& arguments) {
  const DeviceAccess access = device_access(arguments.options, true);
  return access == DeviceAccess::read && arguments.flag("sync") ? DeviceAccess::sync_and_read
                                                                : access;
}

}  // namespace tensorpeek
