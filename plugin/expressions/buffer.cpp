#include "plugin/expressions/buffer.h"

#include <algorithm>

#include "formatter/base/text.h"
#include "plugin/expressions/buffer_layout.h"
#include "plugin/expressions/evaluator.h"
#include "plugin/libraries/arrays/nested.h"
#include "plugin/libraries/arrays/strided_array.h"
#include "plugin/libraries/arrays/structs.h"
#include "plugin/libraries/element_buffer.h"
#include "plugin/libraries/registry.h"

namespace tensorpeek {
namespace {

struct Buffer {
  std::string_view library;
  ElementBuffer elements;      // whose type is null for a bare address
  std::optional<Shape> shape;  // where the type gives one
};

Result<Buffer> from_container(const Object& object) {
  if (has_unknown_bounds(object.type())) return Buffer{"container", TRY(buffer_of(object))};
  Sequence sequence = TRY(as_sequence(object));
  const Value first = sequence.first.value();
  Shape shape{sequence.size};
  while (is_fixed_array(sequence.first.type())) {
    sequence = TRY(as_sequence(sequence.first));
    shape.push_back(sequence.size);
  }
  const TypePtr element = sequence.first.value().type;
  const int64_t size = element_count({element_count(shape), element->size()});
  return Buffer{"container", {element, first.address, first.held, size}, shape};
}

Result<Buffer> from_address(const Object& object) {
  if (object.type().kind() != Type::Kind::pointer && !object.type().is_integer()) {
    return fail("expected a tensor, a pointer, an address or a flat container, found {}",
                printable(object.type().name()));
  }
  TRY(object.alive());
  TypePtr element = object.type().target();
  while (element && element->kind() == Type::Kind::array) element = element->target();
  return Buffer{"pointer", {element, static_cast<Address>(TRY(object.integer()))}};
}

Result<Device> parse_device(std::string_view text) {
  const Device device = Device::typed(text);
  if (device.kind != Device::Kind::other) return device;
  return fail("--device takes cpu or cuda, found '{}'", text);
}

/// Returns the expression with `step` after it, and in parentheses if it needs them.
std::string followed_by(std::string_view name, std::string_view step) {
  const auto tree = parse(fmt::format("{}[0]", name));
  const bool is_postfix = tree && tree->kind == Node::Kind::subscript;
  return is_postfix ? fmt::format("{}{}", name, step) : fmt::format("({}){}", name, step);
}

std::string first_of(std::string_view name) { return followed_by(name, "[0]"); }

bool is_untyped(const TypePtr& element) { return !element || element->name() == "void"; }

bool is_pointer_to_container(const Type& type) {
  const TypePtr target = type.kind() == Type::Kind::pointer ? type.target() : nullptr;
  return target && !is_fixed_array(*target) && (is_sequence(*target) || is_bit_vector(*target));
}

/// The type that `--dtype float80` or `float128` stands for.
class WideType : public Type {
 public:
  explicit WideType(const std::string& name) : Type(Kind::real, name, 16) {}

  WideFormat wide_format() const override {
    return name() == "float80" ? WideFormat::float80 : WideFormat::float128;
  }
};

/// Starts a descriptor with the dtype that is given, or else with what the element type has.
Result<Descriptor> typed_array(const Program& program, const TypePtr& element,
                               std::string_view name, const Flags& arguments) {
  const auto given = arguments.flag("dtype");
  if (!given) {
    auto array = array_of(element);
    return array ? std::move(array) : no_numbers(program, element, name);
  }
  if (const std::string word = keyword(*given); word == "float80" || word == "float128")
    return array_of(std::make_shared<WideType>(word));
  const DType* dtype = TRY(parse_dtype(*given));
  // Pointers can be shown as integers, and would be misread as anything else.
  if (element && element->kind() == Type::Kind::pointer &&
      (dtype->is_floating() || dtype->block_bytes != element->size()))
    return no_numbers(program, element, name);
  return Descriptor{.dtype = dtype};
}

/// Reads a table of pointers, with an axis of the shape for each level of them.
Result<Descriptor> from_row_pointers(const Program& program, const Buffer& table, Shape shape,
                                     std::string_view name, const Flags& arguments) {
  for (const std::string_view flag : {"strides", "order", "ld", "device"}) {
    if (arguments.has_flag(flag))
      return fail("--{} is not for a table of pointers: pick one, as in {}", flag, first_of(name));
  }
  const auto& [pointer, address, held, bytes] = table.elements;
  size_t depth = 0;
  TypePtr element = pointer;
  for (; element->kind() == Type::Kind::pointer && depth + 1 < shape.size(); ++depth)
    element = element->target();
  // The shape of a row counts its numbers, as it does after a pointer to an array.
  while (is_fixed_array(*element) && element_type_of(*element)) element = element_type_of(*element);
  if (table.shape && table.shape->size() > 1)
    return fail("its pointers have {} axes: pick a row of them, as in {}", table.shape->size(),
                first_of(name));
  if (bytes) {
    const int64_t count = *bytes / pointer->size();
    if (shape[0] == -1) shape[0] = count;
    if (shape[0] > count)
      return fail("it has {} pointers, and the shape needs {}", count, shape[0]);
  }
  const Object first(program, {pointer, address, held});
  return describe_row_pointers(first, depth, TRY(typed_array(program, element, name, arguments)),
                               shape);
}

/// One struct of numbers, or one wide float, is an array with no axes.
Result<Descriptor> from_one_value(const Object& object, const Flags& arguments) {
  TRY(refuse_buffer_flags(arguments, "one " + printable(object.type().name())));
  const Value value = TRY(object.alive()).value();
  Descriptor tensor =
      TRY(stored_in({value.type, value.address, value.held, value.type->size()}, {}));
  tensor.library = "container";
  return tensor;
}

}  // namespace

// Advice to give a dtype would misread any other element than a byte: no dtype is a pointer, or a
// class that we do not know.
Failure no_numbers(const Program& program, const TypePtr& element, std::string_view name) {
  if (is_untyped(element)) {
    return fail("expected elements that are numbers, found {}: give a dtype, as in --dtype float32",
                element ? "void" : "a bare address");
  }
  if (registry_of(program).is_tensor(element))
    return fail("expected a tensor, found a container of them: pick one, as in {}", first_of(name));
  const std::string found = printable(element->name());
  if (element->kind() == Type::Kind::pointer)
    return fail(
        "expected elements that are numbers, found {}: give a size for each level of pointers and "
        "for a row, as in --shape 3,4, or pick one pointer, as in {}",
        found, first_of(name));
  if (found == "__fp16")
    return fail(
        "LLDB before 22 calls both float16 and bfloat16 __fp16: give the one that the source "
        "declares with --dtype");
  const std::vector<std::string> members = member_names(*element);
  const auto pickable = std::ranges::find_if(members, [&](const std::string& member) {
    const auto field = element->field(member);
    return field && contents_of(program, field->type);
  });
  if (members.size() > 1 && pickable != members.end() && !found.starts_with("std::"))
    return fail(
        "expected elements that are numbers, found {}, whose members are not all numbers of one "
        "type: pick one, as in {}",
        found, followed_by(name, "." + printable(*pickable)));
  return fail("expected elements that are numbers, found {}, which tensorpeek does not decode",
              found);
}

Result<void> refuse_buffer_flags(const Flags& arguments, std::string_view found) {
  for (const std::string_view flag : {"shape", "dtype", "strides", "order", "ld", "device"}) {
    if (arguments.has_flag(flag))
      return fail("--{} is for pointers and flat containers, found {}", flag, found);
  }
  return {};
}

namespace {

/// `record` is null unless the elements are structs.
Failure lacks_shape(const Object& object, const TypePtr& element, const TypePtr& record,
                    std::string_view name) {
  if (has_unknown_bounds(object.type())) return unknown_bounds();
  if (record && !contents_of(object.program(), record))
    return no_numbers(object.program(), element, name);
  return fail("expected a tensor, found {}: give its shape, as in --shape 3,4{}",
              printable(object.type().name()),
              is_untyped(element) ? ", or its type, as in --as at::Tensor" : "");
}

}  // namespace

Result<Descriptor> describe_elements(const Object& object, std::string_view name,
                                     const Flags& arguments) {
  const Program& program = object.program();
  const Type& type = object.type();
  if (type.kind() == Type::Kind::strided_array) return describe_strided_array(object);
  if (is_pointer_to_container(type) && !arguments.has_flag("dtype") && !arguments.has_flag("shape"))
    return describe_elements(TRY(TRY(object.alive()).dereference()), fmt::format("*{}", name),
                             arguments);
  if (has_separate_rows(type)) {
    TRY(refuse_buffer_flags(arguments, is_deque(type) || is_bit_vector(type)
                                           ? "one that is not an array in memory: use reshape()"
                                           : "a nested one: pick a row, as in " + first_of(name)));
    return describe_nested(object);
  }
  const bool is_one_value = type.kind() == Type::Kind::record || type.kind() == Type::Kind::real;
  if (is_one_value && !is_sequence(type) && contents_of(program, object.value().type))
    return from_one_value(object, arguments);

  const Buffer buffer = TRY(is_sequence(type) ? from_container(object) : from_address(object));
  const TypePtr& element = buffer.elements.element;
  const auto given_shape = arguments.flag("shape");
  if (given_shape && element && element->kind() == Type::Kind::pointer) {
    if (const Shape shape = TRY(evaluate_integers(program, *given_shape)); shape.size() > 1)
      return from_row_pointers(program, buffer, shape, name, arguments);
  }

  auto tensor = typed_array(program, element, name, arguments);
  if (!tensor && (arguments.has_flag("dtype") || !is_untyped(element))) return tensor;
  if (!given_shape && !buffer.shape) {
    return lacks_shape(object, element, tensor ? tensor->element : nullptr, name);
  }
  if (!tensor) return tensor;

  const int64_t size = tensor->dtype->block_bytes;
  const auto count =
      buffer.elements.size ? std::optional(*buffer.elements.size / size) : std::nullopt;
  const Shape own =
      buffer.shape && element->size() == size ? *buffer.shape : Shape{count.value_or(0)};
  tensor->library = buffer.library;
  tensor->source = buffer.elements.source();
  tensor->layout = TRY(layout_from_flags(program, arguments, own, count));
  if (const auto device = arguments.flag("device")) tensor->device = TRY(parse_device(*device));
  return tensor;
}

Result<Descriptor> describe_buffer(const Object& object, std::string_view name,
                                   const Flags& arguments) {
  const Program& program = object.program();
  Descriptor array = TRY(describe_elements(object, name, arguments));
  if (!array.element) return validate(program, std::move(array));
  const auto contents = contents_of(program, array.element);
  if (!contents) return no_numbers(program, array.element, name);
  return numbers_in(program, std::move(array), *contents);
}

}  // namespace tensorpeek
