// Reads a tensor by following a user's definition of its type.

#include <fmt/ranges.h>

#include <ranges>

#include "formatter/base/text.h"
#include "plugin/libraries/defined/definition.h"
#include "plugin/libraries/element_buffer.h"
#include "plugin/libraries/element_types.h"
#include "plugin/target/type_name.h"

namespace tensorpeek {
namespace {

/// Prefixes an error with its `FILE:LINE` in the definition file.
template <class T>
Result<T> at(const std::string& location, Result<T> result) {
  if (!result) return fail("{}: {}", location, result.error().message);
  return result;
}

Result<int64_t> integer_from(const ValueSource& source, const Object& object) {
  if (source.kind == ValueSource::Kind::constant) return source.number;
  if (source.kind == ValueSource::Kind::template_argument)
    return at(source.location, template_constant(object.type().name(), source.number));
  return at(source.location, TRY(at(source.location, follow(object, source.path))).integer());
}

Result<Shape> integers_in(const Object& container, std::optional<int64_t> rank) {
  if (is_sequence(container.type())) {
    const Sequence sequence = TRY(as_sequence(container));
    return integers_of({sequence.first, std::min(rank.value_or(sequence.size), sequence.size)});
  }
  const Object pointer = TRY(unwrap_pointer(container));
  if (pointer.type().kind() != Type::Kind::pointer) {
    return fail(
        "expected an array, a container or a pointer, found {}: put members in a list, as in "
        "[\"rows\", \"cols\"]",
        printable(pointer.type().name()));
  }
  if (!rank) return fail("a pointer does not say how many axes there are: add rank");
  return integers_of(TRY(sequence_at(pointer, *rank)));
}

Result<Shape> integers_from(const ValueSourceList& list, const Object& object,
                            std::optional<int64_t> rank) {
  if (list.container) {
    const ValueSource& source = *list.container;
    return at(source.location,
              integers_in(TRY(at(source.location, follow(object, source.path))), rank));
  }
  Shape integers;
  for (const ValueSource& item :
       list.items | std::views::take(rank.value_or(std::ssize(list.items))))
    integers.push_back(TRY(integer_from(item, object)));
  return integers;
}

template <class T>
Result<T> choose(const Choice<T>& choice, const Object& object) {
  const int64_t key = TRY(integer_from(choice.selector, object));
  const auto found = choice.values.find(key);
  if (found != choice.values.end()) return found->second;
  return fail("{}: expected one of {} in the member, found {}: add it to the values",
              choice.selector.location, fmt::join(std::views::keys(choice.values), ", "), key);
}

Result<Layout> layout_from(const Definition& definition, const Object& object) {
  std::optional<int64_t> rank;
  if (definition.rank) rank = TRY(integer_from(*definition.rank, object));
  TRY(check_rank(rank.value_or(0)));
  const Shape shape = TRY(integers_from(definition.shape, object, rank));
  if (rank && *rank != std::ssize(shape))
    return fail("it has {} axes, and its shape has only {} sizes", *rank, shape.size());

  Layout layout = definition.column_major ? Layout::column_major(shape) : Layout::row_major(shape);
  if (definition.strides) layout.strides = TRY(integers_from(*definition.strides, object, rank));
  return layout;
}

}  // namespace

Result<void> check_definition(const Program& program, const Definition& definition,
                              const TypePtr& type) {
  if (type->family() != definition.name) {
    return fail("{}: {} is another name for {}: define that", definition.location, definition.name,
                printable(type->family()));
  }
  std::vector<std::optional<ValueSource>> sources{definition.data, definition.rank,
                                                  definition.offset};
  for (const ValueSourceList& list :
       {definition.shape, definition.strides.value_or(ValueSourceList{})}) {
    sources.push_back(list.container);
    sources.insert(sources.end(), list.items.begin(), list.items.end());
  }
  if (definition.dtype) sources.emplace_back(definition.dtype->selector);
  if (definition.device) sources.emplace_back(definition.device->selector);
  for (const auto& source : sources) {
    if (source) TRY(at(source->location, check_members(program, type, source->path)));
  }
  return {};
}

Result<Descriptor> read_defined(const Definition& definition, const Object& object) {
  const ValueSource& data = definition.data;
  ElementBuffer buffer =
      TRY(at(data.location, buffer_of(TRY(at(data.location, follow(object, data.path))))));
  Descriptor tensor{.dtype = definition.dtype ? TRY(choose(*definition.dtype, object))
                                              : dtype_of(*buffer.element)};
  if (tensor.dtype == nullptr) {
    return fail("{}: expected elements that are numbers, found {}: add dtype", data.location,
                printable(buffer.element->name()));
  }
  tensor.layout = TRY(layout_from(definition, object));
  if (definition.strides && definition.strides_in_bytes) strides_from_bytes(tensor);
  if (definition.device) tensor.device = TRY(choose(*definition.device, object));

  const int64_t offset = definition.offset ? TRY(integer_from(*definition.offset, object)) : 0;
  const int unit = definition.offset_in_bytes ? tensor.dtype->block_bytes : 1;
  const int64_t spare_bytes = ((offset % unit) + unit) % unit;
  tensor.layout.offset = (offset / unit) - (offset % unit < 0 ? 1 : 0);
  if (buffer.data != 0 || buffer.held) {
    buffer.data += spare_bytes;
    if (buffer.size) *buffer.size -= spare_bytes;
  }
  tensor.source = buffer.source();
  tensor.details.line("definition", definition.location);
  return tensor;
}

}  // namespace tensorpeek
