#include "plugin/libraries/element_buffer.h"

#include <limits>
#include <map>

#include "formatter/base/text.h"
#include "plugin/libraries/element_types.h"
#include "plugin/tensor/sources/storage.h"

namespace tensorpeek {

SourcePtr ElementBuffer::source() const {
  return held ? in_debugger(held, data, size) : in_program(data, size);
}

Result<ElementBuffer> buffer_of(const Sequence& sequence) {
  if (sequence.blocks) return fail("expected contiguous elements, found a std::deque");
  const Value& first = sequence.first.value();
  TypePtr element = first.type;
  while (element && is_fixed_array(*element)) element = element_type_of(*element);
  if (!element) return fail("the debug information lacks the type of the elements");
  return ElementBuffer{element, first.address, first.held, sequence.byte_count()};
}

Result<ElementBuffer> buffer_of(const Object& object) {
  const auto of_unknown_size = [](const Sequence& sequence) -> Result<ElementBuffer> {
    ElementBuffer buffer = TRY(buffer_of(sequence));
    buffer.size.reset();
    return buffer;
  };
  if (has_unknown_bounds(object.type()))
    return of_unknown_size({TRY(TRY(object.alive()).element(0)), 0});
  if (is_sequence(object.type())) return buffer_of(TRY(as_sequence(object)));
  const Object pointer = TRY(unwrap_pointer(object));
  if (pointer.type().kind() != Type::Kind::pointer) {
    return fail("expected a pointer, an array or a container, found {}",
                printable(pointer.type().name()));
  }
  return of_unknown_size(TRY(sequence_at(pointer, 0)));
}

Result<Descriptor> array_of(const TypePtr& element) {
  const auto number = element_dtype(element);
  if (number) return Descriptor{.dtype = *number};
  const bool may_hold_numbers =
      element && element->size() > 0 && element->size() <= std::numeric_limits<int>::max() &&
      (element->kind() == Type::Kind::record || element->kind() == Type::Kind::array ||
       element->wide_format() != WideFormat::none);
  if (!may_hold_numbers) return failure(number.error());

  static std::map<int, DType> by_size;
  const auto size = static_cast<int>(element->size());
  const auto known = by_size.try_emplace(size, DType{"struct", DType::Kind::opaque, size}).first;
  return Descriptor{.dtype = &known->second, .element = element};
}

Result<Descriptor> stored_in(const ElementBuffer& buffer, Layout layout) {
  Descriptor tensor = TRY(array_of(buffer.element));
  tensor.layout = std::move(layout);
  tensor.source = buffer.source();
  return tensor;
}

Result<Descriptor> stored_in(const Object& object, Layout layout) {
  return stored_in(TRY(buffer_of(object)), std::move(layout));
}

Result<std::vector<int64_t>> integers_of(const Sequence& sequence) {
  TRY(check_rank(sequence.size));
  std::vector<int64_t> integers(sequence.size);
  for (int64_t i = 0; i < sequence.size; ++i) integers[i] = TRY(TRY(sequence.at(i)).integer());
  return integers;
}

}  // namespace tensorpeek
