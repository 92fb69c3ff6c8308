// View { { T* m_impl_handle; ViewOffset<_, Layout> m_impl_offset; } m_map; }
// ViewOffset { ViewDimension<Sizes...> { N0, N1, ... } m_dim; m_stride; }
// A size of 0 in the type is dynamic, and has a member. With LayoutStride, m_stride is { S0, S1,
// ... }; with the others, if it exists, it is the one stride that allows for padding.

#include "formatter/text.h"
#include "plugin/core/type_name.h"
#include "plugin/libraries/containers.h"
#include "plugin/libraries/library.h"

namespace tensorpeek {
namespace {

Result<void> admit(const Type& view) {
  const auto map = view.field("m_map");
  const auto handle = map ? map->type->field("m_impl_handle") : std::nullopt;
  if (!handle || !handle->type->target())
    return fail("expected a Kokkos::View with the pointer m_map.m_impl_handle, found none in it");
  TRY(element_dtype(handle->type->target()));
  return {};
}

Result<Layout> layout_of(const Object& offset) {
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

Result<Descriptor> read(const Object& view) {
  return stored_in(TRY(view.member("m_map.m_impl_handle")),
                   TRY(layout_of(TRY(view.member("m_map.m_impl_offset")))));
}

}  // namespace

extern const Library kokkos{"kokkos", {{"Kokkos::View", read, admit}}};

}  // namespace tensorpeek
