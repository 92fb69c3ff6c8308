// Reads a tensor by following a user's definition of its type.

#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>

#include "formatter/base/text.h"
#include "plugin/libraries/defined/definition.h"
#include "plugin/libraries/defined/type_pattern.h"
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

Result<int64_t> integer_from(const IntegerSource& source, const Object& object) {
  return at(source.location, source.formula.evaluate(object));
}

/// `type` must be that of a list of integers that is not a container.
Result<void> check_integer_pointer(const Type& type, bool has_rank) {
  if (!is_any_pointer(type)) {
    return fail(
        "expected an array, a container or a pointer, found {}: put members in a list, as in "
        "[\"rows\", \"cols\"]",
        printable(type.name()));
  }
  if (!has_rank) return fail("a pointer does not say how many axes there are: add rank");
  return {};
}

Result<Shape> integers_in(const Object& container, std::optional<int64_t> rank) {
  if (is_sequence(container.type())) {
    const Sequence sequence = TRY(as_sequence(container));
    return integers_of({sequence.first, std::min(rank.value_or(sequence.size), sequence.size)});
  }
  TRY(check_integer_pointer(container.type(), rank.has_value()));
  return integers_of(TRY(sequence_at(TRY(unwrap_pointer(container)), rank.value_or(0))));
}

Result<Shape> integers_from(const IntegerList& list, const Object& object,
                            std::optional<int64_t> rank) {
  if (list.container) {
    const PathSource& source = *list.container;
    return at(source.location,
              integers_in(TRY(at(source.location, follow(object, source.path))), rank));
  }
  Shape integers;
  for (const IntegerSource& item :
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

/// Returns the dtype of a definition that has no choice of one. `element` is what `data` holds.
Result<const DType*> dtype_from_types(const Definition& definition, const Type& type,
                                      const Type& element) {
  if (!definition.dtype_argument) {
    if (const DType* own = dtype_of(element)) return own;
    return fail("{}: expected elements that are numbers, found {}: add dtype",
                definition.data.location, printable(element.name()));
  }
  const auto& [location, position] = *definition.dtype_argument;
  const TypePtr argument = type.template_argument(position);
  if (const DType* found = argument ? dtype_of(*argument) : nullptr) return found;
  return fail("{}: expected a type of number as template argument {} of {}", location, position,
              printable(type.name()));
}

Result<void> check_list(const Program& program, const Definition& definition, const TypePtr& type,
                        const IntegerList& list) {
  for (const IntegerSource& item : list.items)
    TRY(at(item.location, item.formula.check(program, type)));
  if (!list.container) return {};
  const auto& [location, path] = *list.container;
  const TypePtr found = TRY(at(location, check_members(program, type, path)));
  if (!found) return {};
  if (!is_sequence(*found))
    TRY(at(location, check_integer_pointer(*found, definition.rank.has_value())));
  const TypePtr entry = held_type_of(*found);
  if (entry && (entry->kind() == Type::Kind::real || entry->kind() == Type::Kind::record))
    return fail("{}: expected integers, found {}", location, printable(entry->name()));
  return {};
}

Result<void> check_data(const Program& program, const Definition& definition, const TypePtr& type) {
  const auto& [location, path] = definition.data;
  const TypePtr buffer = TRY(at(location, check_members(program, type, path)));
  if (!buffer) return {};
  if (!is_any_pointer(*buffer) && !is_sequence(*buffer)) {
    return fail("{}: expected a pointer, an array or a container, found {}", location,
                printable(buffer->name()));
  }
  TypePtr element = held_type_of(*buffer);
  while (element && is_fixed_array(*element)) element = held_type_of(*element);
  if (element && !definition.dtype) TRY(dtype_from_types(definition, *type, *element));
  return {};
}

/// A definition that is named by a typedef would never apply.
Result<void> check_spelling(const Program& program, const Definition& definition) {
  std::vector<std::string_view> names = template_arguments_of(definition.name);
  if (names.empty()) names.emplace_back(definition.name);
  for (const std::string_view name : names) {
    const auto is_allowed = [](char c) { return is_identifier_character(c) || c == ':'; };
    if (!std::ranges::all_of(name, is_allowed) || parse_integer(name)) continue;
    const TypePtr type = program.symbols().find_type(std::string(name));
    if (type && type->family() != name) {
      return fail("{}: {} is another name for {}: {} that", definition.location, name,
                  printable(name == definition.name ? type->family() : type->name()),
                  name == definition.name ? "define" : "write");
    }
  }
  return {};
}

/// Neither debugger lists a template's instantiations, but the frame's variables may have some.
std::vector<TypePtr> types_in_frame(const Program& program) {
  std::vector<TypePtr> types;
  const auto frame = program.frames().frame();
  for (size_t i = 0, count = frame ? frame->declarations().size() : 0; i < count; ++i) {
    if (const auto value = frame->value_of(i))
      types.push_back(value->type->target() ? value->type->target() : value->type);
  }
  return types;
}

}  // namespace

Result<void> check_definition(const Program& program, const Definition& definition,
                              const TypePtr& type) {
  if (type->size() == 0) return {};
  TRY(check_data(program, definition, type));
  TRY(check_list(program, definition, type, definition.shape));
  if (definition.strides) TRY(check_list(program, definition, type, *definition.strides));
  std::vector integers{definition.rank, definition.offset};
  if (definition.dtype) integers.emplace_back(definition.dtype->selector);
  if (definition.device) integers.emplace_back(definition.device->selector);
  for (const auto& source : integers) {
    if (source) TRY(at(source->location, source->formula.check(program, type)));
  }
  return {};
}

Result<void> check_definitions(const Program& program, const std::vector<Definition>& definitions) {
  // Format 1 leaves templates unchecked, as a file may describe instantiations that are elsewhere.
  const std::vector<TypePtr> nearby = definitions.empty() || definitions.front().format == 1
                                          ? std::vector<TypePtr>()
                                          : types_in_frame(program);
  for (const Definition& definition : definitions) {
    TRY(check_spelling(program, definition));
    std::vector<TypePtr> types = nearby;
    // For the name of a template, LLDB may give any one of its instantiations.
    const TypePtr named = program.symbols().find_type(definition.name);
    if (named && named->name().ends_with('>') == definition.name.ends_with('>'))
      types.push_back(named);

    // The definition can work if it fits any one of the types that it is the closest for.
    std::optional<Result<void>> verdict;
    for (const TypePtr& type : types) {
      const int own = closeness(definition.name, type->name());
      const auto is_closer = [&](const Definition& other) {
        return closeness(other.name, type->name()) > own;
      };
      if (own == 0 || !check_comparable(definition.name, type->name()) ||
          std::ranges::any_of(definitions, is_closer))
        continue;
      const Result<void> fits = check_definition(program, definition, type);
      if (!verdict || fits) verdict = fits;
    }
    if (verdict) TRY(*verdict);
  }
  return {};
}

Result<Descriptor> read_defined(const Definition& definition, const Object& object) {
  TRY(at(definition.location, check_comparable(definition.name, object.type().name())));
  const PathSource& data = definition.data;
  ElementBuffer buffer =
      TRY(at(data.location, buffer_of(TRY(at(data.location, follow(object, data.path))))));
  Descriptor tensor{.dtype = definition.dtype ? TRY(choose(*definition.dtype, object))
                                              : TRY(dtype_from_types(definition, object.type(),
                                                                     *buffer.element))};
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
