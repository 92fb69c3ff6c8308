// xarray, xtensor and their adaptors { m_shape, m_strides; m_storage; }
// xstrided_view                      { m_shape, m_strides, m_offset; m_storage; }
// xfixed_container <_, fixed_shape<Sizes...>, layout_type>  { m_storage; }
// xview <Nested, Slices...>          { Nested m_e; tuple<Slices...> m_slices; }
// An xview computes its strides only when they are first used, so the reader derives them itself.
// Shapes and storage are standard containers, or one of these:
// svector { T* m_begin, m_end; }   uvector { T* p_begin, p_end; }
// xbuffer_adaptor { T* p_data or { T* or T** m_wrappee; } m_data; size_t m_size; }

#include <algorithm>
#include <array>

#include "formatter/array/selection.h"
#include "plugin/libraries/describe.h"
#include "plugin/libraries/element_buffer.h"
#include "plugin/libraries/library.h"
#include "plugin/target/type_name.h"

namespace tensorpeek {
namespace {

constexpr auto own_containers = std::to_array<std::string_view>(
    {"xt::svector", "xt::uvector", "xt::aligned_array", "xt::xbuffer_adaptor"});
constexpr auto strided_slices = std::to_array<std::string_view>(
    {"xt::xall", "xt::xrange", "xt::xstepped_range", "xt::xnewaxis"});

Result<Sequence> elements_of(const Object& container) {
  const std::string& family = container.type().family();
  if (family == "xt::svector" || family == "xt::uvector") {
    return sequence_between(TRY(any_member(container, {"m_begin", "p_begin"})),
                            TRY(any_member(container, {"m_end", "p_end"})));
  }
  if (family == "xt::xbuffer_adaptor") {
    Object pointer = TRY(any_member(container, {"p_data", "m_data.m_wrappee"}));
    if (pointer.type().target() && pointer.type().target()->kind() == Type::Kind::pointer)
      pointer = TRY(pointer.dereference());
    return sequence_at(pointer, TRY(container.integer("m_size")));
  }
  return as_sequence(any_member(container, {"_M_elems", "__elems_"}).value_or(container));
}

Result<Shape> integers(const Object& object, std::string_view member) {
  const Object list = TRY(object.member(member));
  if (list.type().family() == "xt::fixed_shape") return template_constants(list.type().name());
  if (template_constant(list.type().name(), 1) == 0) return Shape{};  // std::array<size_t, 0>
  return integers_of(TRY(elements_of(list)));
}

Result<Layout> xtensor_layout(const Object& object) {
  const std::string& name = object.type().name();
  if (object.type().family().starts_with("xt::xfixed")) {
    constexpr int64_t column_major = 2;
    const Shape shape = TRY(template_constants(template_argument_of(name, 1)));
    const bool by_columns = template_argument_of(name, 2).ends_with("column_major") ||
                            template_constant(name, 2) == column_major;
    return by_columns ? Layout::column_major(shape) : Layout::row_major(shape);
  }
  return Layout{TRY(integers(object, "m_shape")), TRY(integers(object, "m_strides")),
                object.type().field("m_offset") ? TRY(object.integer("m_offset")) : 0};
}

/// Returns the indices that a slice selects from an axis of `size` elements.
Result<Run> run_of(const Object& slice, int64_t size) {
  Run run{0, size, 1};
  if (slice.type().is_integer()) {
    run = {TRY(slice.integer()), 1, 1};
  } else if (slice.type().field("m_start")) {
    run = {TRY(slice.integer("m_start")), TRY(slice.integer("m_size")),
           slice.type().field("m_step") ? TRY(slice.integer("m_step")) : 1};
  }
  if (run.count == 0) return Run{0, 0, 1};
  const auto span = run.count > 0 ? reach({{run.count}, {run.stride}, run.offset}) : std::nullopt;
  if (!span || span->lowest < 0 || span->highest >= size) {
    return fail("a slice of {} elements from {} does not fit in an axis of {}", run.count,
                run.offset, size);
  }
  return Run{run.offset, run.count, run.count > 1 ? run.stride : 1};
}

Result<Descriptor> read_xview(const Object& view) {
  Descriptor tensor = TRY(describe(TRY(view.member("m_e"))));
  const Layout whole = std::exchange(tensor.layout, {.offset = tensor.layout.offset});
  // The strides of a tensor without elements have not been validated, so they must not be used.
  const bool has_elements = tensor.no_values_reason.empty() && element_count(whole.shape) > 0;
  const auto add_axis = [&](int64_t size, int64_t stride) {
    tensor.layout.shape.push_back(size);
    tensor.layout.strides.push_back(stride);
  };

  const auto arguments = template_arguments_of(view.type().name());
  size_t axis = 0;
  for (size_t i = 1; i < arguments.size(); ++i) {
    if (family_of(arguments[i]) == "xt::xnewaxis") {
      add_axis(1, 0);
      continue;
    }
    if (axis == whole.rank()) return fail("it has more slices than its {} axes", whole.rank());
    const Object slice = TRY(tuple_element(TRY(view.member("m_slices")), i - 1));
    const Run run = TRY(run_of(slice, whole.shape[axis]));
    const int64_t stride = has_elements ? whole.strides[axis] : 0;
    tensor.layout.offset += run.offset * stride;
    if (!slice.type().is_integer()) add_axis(run.count, run.stride * stride);
    ++axis;
  }
  for (; axis < whole.rank(); ++axis) add_axis(whole.shape[axis], whole.strides[axis]);
  return tensor;
}

Result<Descriptor> read_stored(const Object& object) {
  return stored_in(TRY(buffer_of(TRY(elements_of(TRY(object.member("m_storage")))))),
                   TRY(xtensor_layout(object)));
}

/// Returns the type of a member, looking through a reference, or null if there is no such member.
TypePtr member_type(const Type& type, std::string_view name) {
  const auto member = type.field(name);
  if (!member) return nullptr;
  return member->type->kind() == Type::Kind::reference ? member->type->target() : member->type;
}

Result<void> check_stored(const Type& type) {
  const TypePtr storage = member_type(type, "m_storage");
  // The reader reports a missing member, with advice on compiler flags.
  if (!storage) return {};
  if (!is_sequence(*storage) && std::ranges::count(own_containers, storage->family()) == 0)
    return lazy_expression(type.family());
  TypePtr element = storage->target() ? storage->target() : storage->template_argument(0);
  while (element && element->target()) element = element->target();
  if (element) TRY(element_dtype(element));
  return {};
}

Result<void> check_view(const Type& type) {
  const auto arguments = template_arguments_of(type.name());
  for (size_t i = 1; i < arguments.size(); ++i) {
    const std::string family = family_of(arguments[i]);
    if (family.starts_with("xt::") && std::ranges::count(strided_slices, family) == 0)
      return lazy_expression(fmt::format("a view with {}", family));
  }
  return {};
}

}  // namespace

extern const Library xtensor{"xtensor",
                             {{"xt::xarray_container", read_stored, check_stored},
                              {"xt::xarray_adaptor", read_stored, check_stored},
                              {"xt::xtensor_container", read_stored, check_stored},
                              {"xt::xtensor_adaptor", read_stored, check_stored},
                              {"xt::xfixed_container", read_stored, check_stored},
                              {"xt::xfixed_adaptor", read_stored, check_stored},
                              {"xt::xstrided_view", read_stored, check_stored},
                              {"xt::xview", read_xview, check_view, "m_e"},
                              expression_base("xt::xexpression")}};

}  // namespace tensorpeek
