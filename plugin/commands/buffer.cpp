#include "plugin/commands/buffer.h"

#include "formatter/text.h"
#include "plugin/commands/expression.h"
#include "plugin/libraries/containers.h"
#include "plugin/libraries/library.h"
#include "plugin/libraries/nested.h"

namespace tensorpeek {
namespace {

struct Buffer {
  Descriptor tensor;
  TypePtr element;             // null for a bare address
  std::optional<Shape> shape;  // where the type gives one
};

Result<Buffer> from_container(const Object& object) {
  Sequence sequence = TRY(as_sequence(object));
  Buffer buffer{{.library = "container",
                 .data = sequence.first.value().address,
                 .held = sequence.first.value().held},
                {},
                Shape{sequence.size}};
  while (is_fixed_array(sequence.first.type())) {
    sequence = TRY(as_sequence(sequence.first));
    buffer.shape->push_back(sequence.size);
  }
  buffer.element = sequence.first.value().type;
  buffer.tensor.storage_bytes =
      element_count({element_count(*buffer.shape), buffer.element->size()});
  return buffer;
}

Result<Buffer> from_address(const Object& object) {
  if (object.type().kind() != Type::Kind::pointer && !object.type().is_integer()) {
    return fail("expected a tensor, a pointer, an address or a flat container, found {}",
                printable(object.type().name()));
  }
  if (object.value().life == Value::Life::not_constructed) return fail("not initialised yet");
  TypePtr element = object.type().target();
  while (element && element->kind() == Type::Kind::array) element = element->target();
  return Buffer{{.library = "pointer", .data = static_cast<Address>(TRY(object.integer()))},
                element};
}

Result<Device> parse_device(std::string_view text) {
  const std::string name = keyword(text);
  if (name == "cpu" || name == "host") return Device{Device::Kind::cpu};
  const std::string type = name.substr(0, name.find(':'));
  if (type == "cuda" || type == "gpu") return Device{Device::Kind::cuda};  // the driver knows which
  return fail("--device takes cpu or cuda, found '{}'", text);
}

std::string first_of(std::string_view name) {
  const std::string plain = fmt::format("{}[0]", name);
  const Path path = parse_path(plain);
  const bool binds = !path.steps.empty() && path.steps.back().kind == Step::Kind::subscript;
  return binds ? plain : fmt::format("({})[0]", name);
}

}  // namespace

Result<void> refuse_buffer_flags(const Arguments& arguments, std::string_view found) {
  for (const std::string_view flag : {"shape", "dtype", "strides", "device"}) {
    if (arguments.flag(flag))
      return fail("--{} is for pointers and flat containers, found {}", flag, found);
  }
  return {};
}

Result<Descriptor> describe_buffer(const Object& object, std::string_view name,
                                   const Arguments& arguments) {
  const Program& program = object.program();
  if (has_separate_rows(object)) {
    TRY(refuse_buffer_flags(arguments, "a nested one: pick a row, as in " + first_of(name)));
    return describe_nested(object);
  }
  auto [tensor, element, shape] =
      TRY(is_sequence(object.type()) ? from_container(object) : from_address(object));
  const auto given_shape = arguments.flag("shape");
  if (!given_shape && !shape) {
    return fail(
        "expected a tensor, found {}: give its shape, as in --shape 3,4, or its type, as in --as "
        "at::Tensor",
        printable(object.type().name()));
  }

  const DType* own_dtype = element ? dtype_of(*element) : nullptr;
  if (const auto given_dtype = arguments.flag("dtype")) {
    tensor.dtype = TRY(parse_dtype(*given_dtype));
    if (shape && element->size() != tensor.dtype->block_bytes)
      shape = {*tensor.storage_bytes / tensor.dtype->block_bytes};
  } else if (own_dtype != nullptr) {
    tensor.dtype = own_dtype;
  } else if (shape && is_tensor(element)) {
    return fail("expected a tensor, found a container of them: pick one, as in {}", first_of(name));
  } else {
    return fail("expected elements that are numbers, found {}: give a dtype, as in --dtype float32",
                element ? printable(element->name()) : "a bare address");
  }

  tensor.layout =
      Layout::row_major(given_shape ? TRY(evaluate_integers(program, *given_shape)) : *shape);
  if (const auto strides = arguments.flag("strides"))
    tensor.layout.strides = TRY(evaluate_integers(program, *strides));
  if (const auto device = arguments.flag("device")) tensor.device = TRY(parse_device(*device));
  return validate(program, std::move(tensor));
}

}  // namespace tensorpeek
