#include "plugin/expressions/buffer.h"

#include "formatter/base/text.h"
#include "plugin/expressions/expression.h"
#include "plugin/libraries/arrays/nested.h"
#include "plugin/libraries/arrays/strided_array.h"
#include "plugin/libraries/library.h"
#include "plugin/runtime/containers.h"
#include "plugin/target/heap/freed.h"

namespace tensorpeek {
namespace {

struct Buffer {
  Descriptor tensor;
  TypePtr element;             // null for a bare address
  std::optional<Shape> shape;  // where the type gives one
};

Result<Buffer> from_container(const Object& object) {
  if (has_unknown_bounds(object.type())) {
    auto [element, tensor] = TRY(storage_of(object));
    tensor.library = "container";
    return Buffer{tensor, element};
  }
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
  TRY(object.alive());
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

/// Advice to give a dtype would misread any other element than a byte: no dtype is a pointer, a
/// `long double`, or a class that we do not know.
tl::unexpected<Error> no_numbers(const TypePtr& element, std::string_view name) {
  if (!element || element->name() == "void") {
    return fail("expected elements that are numbers, found {}: give a dtype, as in --dtype float32",
                element ? "void" : "a bare address");
  }
  if (is_tensor(element))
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

Result<void> refuse_buffer_flags(const Arguments& arguments, std::string_view found) {
  for (const std::string_view flag : {"shape", "dtype", "strides", "device"}) {
    if (arguments.has_flag(flag))
      return fail("--{} is for pointers and flat containers, found {}", flag, found);
  }
  return {};
}

Result<Descriptor> describe_buffer(const Object& object, std::string_view name,
                                   const Arguments& arguments) {
  const Program& program = object.program();
  if (object.type().kind() == Type::Kind::strided_array) return describe_strided_array(object);
  if (has_separate_rows(object)) {
    TRY(refuse_buffer_flags(arguments, "a nested one: pick a row, as in " + first_of(name)));
    return describe_nested(object);
  }
  auto [tensor, element, shape] =
      TRY(is_sequence(object.type()) ? from_container(object) : from_address(object));
  const auto given_dtype = arguments.flag("dtype");
  const DType* own_dtype = element ? dtype_of(*element) : nullptr;
  tensor.dtype = given_dtype ? TRY(parse_dtype(*given_dtype)) : own_dtype;
  const bool is_untyped = !element || element->name() == "void";
  if (!may_be_numbers(element, tensor.dtype) || (tensor.dtype == nullptr && !is_untyped))
    return no_numbers(element, name);

  const auto given_shape = arguments.flag("shape");
  if (!given_shape && has_unknown_bounds(object.type())) return failure(unknown_bounds());
  if (!given_shape && !shape) {
    return fail("expected a tensor, found {}: give its shape, as in --shape 3,4{}",
                printable(object.type().name()),
                is_untyped ? ", or its type, as in --as at::Tensor" : "");
  }
  if (tensor.dtype == nullptr) return no_numbers(element, name);
  if (shape && element->size() != tensor.dtype->block_bytes)
    shape = {*tensor.storage_bytes / tensor.dtype->block_bytes};

  tensor.layout =
      Layout::row_major(given_shape ? TRY(evaluate_integers(program, *given_shape)) : *shape);
  if (const auto strides = arguments.flag("strides"))
    tensor.layout.strides = TRY(evaluate_integers(program, *strides));
  if (const auto device = arguments.flag("device")) tensor.device = TRY(parse_device(*device));
  return with_storage_checked(program, TRY(validate(program, std::move(tensor))));
}

}  // namespace tensorpeek
