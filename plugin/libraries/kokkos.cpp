// From 4.7, a View derives from a class that has the template arguments of an mdspan:
// BasicView  { T* or { T* m_handle; } m_ptr; mapping m_map; accessor m_acc; }
// Before that, and where Kokkos is built with its legacy View:
// View       { { T* m_impl_handle; ViewOffset<_, Layout> m_impl_offset; } m_map; }
// ViewOffset { ViewDimension<Sizes...> { N0, N1, ... } m_dim; m_stride; }
// An axis whose size is 0 in the type is dynamic, and has a member. With LayoutStride, m_stride is
// { S0, S1, ... }. With the other layouts it may be absent, or else is the one padded stride.
// DynRankView has a map of 7 axes and an m_rank. OffsetView has a map and an array m_begins.

#include "formatter/base/text.h"
#include "plugin/libraries/arrays/strided_array.h"
#include "plugin/libraries/element_buffer.h"
#include "plugin/libraries/library.h"
#include "plugin/libraries/mdspan.h"
#include "plugin/target/bases.h"
#include "plugin/target/type_name.h"

namespace tensorpeek {
namespace {

/// Returns null for a legacy View.
TypePtr basic_view_of(const Type& view) {
  const auto base = find_base(view, [](const Type& candidate) {
    return candidate.family().starts_with("Kokkos::") &&
           candidate.family().ends_with("::BasicView");
  });
  return base ? base->type : nullptr;
}

/// Kokkos wraps a plain accessor in ones that check the memory space and count references. Others,
/// such as Sacado's, index the memory in their own ways.
Result<void> check_kokkos_accessor(std::string_view accessor) {
  const std::string family = family_of(accessor);
  if (family == "Kokkos::Impl::SpaceAwareAccessor" ||
      family == "Kokkos::Impl::ReferenceCountedAccessor")
    return check_kokkos_accessor(
        template_argument_of(accessor, template_arguments_of(accessor).size() - 1));
  if (family.ends_with("::default_accessor") || family == "Kokkos::Impl::AtomicAccessorRelaxed")
    return {};
  return fail("its elements come from {}, which only the program can run", printable(family));
}

Result<void> check_kokkos_view(const Type& view) {
  if (const TypePtr basic = basic_view_of(view)) {
    TRY(check_mdspan_layout(*basic));
    TRY(element_dtype(basic->template_argument(0)));
    return check_kokkos_accessor(template_argument_of(basic->name(), 3));
  }
  const auto map = view.field("m_map");
  const auto handle = map ? map->type->field("m_impl_handle") : std::nullopt;
  if (!handle || !handle->type->target())
    return fail(
        "expected a Kokkos::View with the pointer m_ptr or m_map.m_impl_handle, found neither");
  TRY(element_dtype(handle->type->target()));
  // Sacado keeps a View of dual numbers as doubles, with the derivatives between the values.
  TypePtr element = view.template_argument(0);
  while (element && element->target()) element = element->target();
  const std::string_view declared = template_argument_of(view.name(), 0);
  if (element ? dtype_of(*element) == nullptr
              : !declared.starts_with(handle->type->target()->name()))
    return fail("expected elements that are numbers, found {}",
                printable(element ? element->name() : declared));
  return {};
}

Result<Layout> kokkos_layout(const Object& offset) {
  const Object sizes = TRY(offset.member("m_dim"));
  Shape shape = TRY(template_constants(sizes.type().name()));
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    if (shape[axis] == 0) shape[axis] = TRY(sizes.integer(fmt::format("N{}", axis)));
  }

  const std::string_view order = template_argument_of(offset.type().name(), 1);
  const bool padded = offset.type().field("m_stride").has_value();
  if (order == "Kokkos::LayoutLeft") {
    Shape allocated = shape;
    if (padded) allocated.at(0) = TRY(offset.integer("m_stride"));
    return Layout{shape, Layout::column_major(allocated).strides};
  }
  Layout layout = Layout::row_major(shape);
  if (order == "Kokkos::LayoutRight") {
    if (padded) layout.strides.at(0) = TRY(offset.integer("m_stride"));
  } else if (order == "Kokkos::LayoutStride") {
    for (size_t axis = 0; axis < shape.size(); ++axis)
      layout.strides[axis] = TRY(offset.integer(fmt::format("m_stride.S{}", axis)));
  } else {
    return fail("expected LayoutLeft, LayoutRight or LayoutStride, found {}", printable(order));
  }
  return layout;
}

Result<Descriptor> read_kokkos_view(const Object& view) {
  if (const TypePtr basic = basic_view_of(view.type())) {
    return stored_in(TRY(any_member(view, {"m_ptr.m_handle", "m_ptr"})),
                     TRY(mdspan_layout(*basic, TRY(view.member("m_map")))));
  }
  return stored_in(TRY(view.member("m_map.m_impl_handle")),
                   TRY(kokkos_layout(TRY(view.member("m_map.m_impl_offset")))));
}

Result<Descriptor> read_dynamic_rank(const Object& view) {
  Descriptor tensor = TRY(read_kokkos_view(view));
  const int64_t rank = TRY(view.integer("m_rank"));
  if (rank < 0 || rank > std::ssize(tensor.layout.shape))
    return fail("corrupt DynRankView: its rank is {}", rank);
  tensor.layout.shape.resize(rank);
  tensor.layout.strides.resize(rank);
  return tensor;
}

Result<Descriptor> read_with_origin(const Object& view) {
  Descriptor tensor = TRY(read_kokkos_view(view));
  if (tensor.layout.rank() == 0) return tensor;
  const Object begins = TRY(view.member("m_begins.m_internal_implementation_private_member_data"));
  std::vector<int64_t> origin = TRY(integers_of(TRY(as_sequence(begins))));
  origin.resize(tensor.layout.rank());
  mark_bounds(tensor, origin);
  return tensor;
}

const Dialect kokkos_dialect{
    "Kokkos", Dialect::Product::elementwise, {{"rank", "dim"}, {"extent", "size"}}};

}  // namespace

extern const Library kokkos{
    "kokkos",
    {{"Kokkos::View", read_kokkos_view, check_kokkos_view},
     {"Kokkos::DynRankView", read_dynamic_rank, check_kokkos_view},
     {"Kokkos::Experimental::OffsetView", read_with_origin, check_kokkos_view}},
    {.complex_families = {"Kokkos::complex"}},
    {},
    {&kokkos_dialect}};

}  // namespace tensorpeek
