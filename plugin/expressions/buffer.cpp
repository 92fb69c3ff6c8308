#include "plugin/expressions/buffer.h"

#include "formatter/base/text.h"
#include "plugin/expressions/evaluator.h"
#include "plugin/libraries/arrays/nested.h"
#include "plugin/libraries/arrays/strided_array.h"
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

std::string first_of(std::string_view name) {
  const std::string plain = fmt::format("{}[0]", name);
  const auto tree = parse(plain);
  return tree && tree->kind == Node::Kind::subscript ? plain : fmt::format("({})[0]", name);
}

/// Advice to give a dtype would misread any other element than a byte: no dtype is a pointer, a
/// `long double`, or a class that we do not know.
tl::unexpected<Error> no_numbers(const Program& program, const TypePtr& element,
                                 std::string_view name) {
  if (!element || element->name() == "void") {
    return fail("expected elements that are numbers, found {}: give a dtype, as in --dtype float32",
                element ? "void" : "a bare address");
  }
  if (registry_of(program).is_tensor(element))
    return fail("expected a tensor, found a container of them: pick one, as in {}", first_of(name));
  const std::string found = printable(element->name());
  if (element->kind() == Type::Kind::pointer)
    return fail("expected elements that are numbers, found {}: pick one pointer, as in {}", found,
                first_of(name));
  if (found == "__fp16")
    return fail(
        "LLDB before 22 calls both float16 and bfloat16 __fp16: give the one that the source "
        "declares with --dtype");
  return fail("expected elements that are numbers, found {}, which tensorpeek does not decode",
              found);
}

/// Whether `--dtype` could make numbers of these elements.
bool may_be_numbers(const TypePtr& element, const DType* given) {
  if (!element || element->kind() != Type::Kind::pointer) return true;
  return given != nullptr && !given->is_floating() && given->block_bytes == element->size();
}

}  // namespace

Result<void> refuse_buffer_flags(const Flags& arguments, std::string_view found) {
  for (const std::string_view flag : {"shape", "dtype", "strides", "device"}) {
    if (arguments.has_flag(flag))
      return fail("--{} is for pointers and flat containers, found {}", flag, found);
  }
  return {};
}

Result<Descriptor> describe_buffer(const Object& object, std::string_view name,
                                   const Flags& arguments) {
  const Program& program = object.program();
  if (object.type().kind() == Type::Kind::strided_array) return describe_strided_array(object);
  if (has_separate_rows(object)) {
    TRY(refuse_buffer_flags(arguments, "a nested one: pick a row, as in " + first_of(name)));
    return describe_nested(object);
  }
  auto [library, buffer, shape] =
      TRY(is_sequence(object.type()) ? from_container(object) : from_address(object));
  const TypePtr& element = buffer.element;
  Descriptor tensor{.library = library, .source = buffer.source()};

  const auto given_dtype = arguments.flag("dtype");
  const DType* own_dtype = element ? dtype_of(*element) : nullptr;
  tensor.dtype = given_dtype ? TRY(parse_dtype(*given_dtype)) : own_dtype;
  const bool is_untyped = !element || element->name() == "void";
  if (!may_be_numbers(element, tensor.dtype) || (tensor.dtype == nullptr && !is_untyped))
    return no_numbers(program, element, name);

  const auto given_shape = arguments.flag("shape");
  if (!given_shape && has_unknown_bounds(object.type())) return unknown_bounds();
  if (!given_shape && !shape) {
    return fail("expected a tensor, found {}: give its shape, as in --shape 3,4{}",
                printable(object.type().name()),
                is_untyped ? ", or its type, as in --as at::Tensor" : "");
  }
  if (tensor.dtype == nullptr) return no_numbers(program, element, name);
  if (shape && element->size() != tensor.dtype->block_bytes)
    shape = {*buffer.size / tensor.dtype->block_bytes};

  tensor.layout =
      Layout::row_major(given_shape ? TRY(evaluate_integers(program, *given_shape)) : *shape);
  if (const auto strides = arguments.flag("strides"))
    tensor.layout.strides = TRY(evaluate_integers(program, *strides));
  if (const auto device = arguments.flag("device")) tensor.device = TRY(parse_device(*device));
  return validate(program, std::move(tensor));
}

}  // namespace tensorpeek
