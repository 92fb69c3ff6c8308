// mdspan <T, extents<Index, Sizes...>, Layout, Accessor>
// Each implementation names and nests the members differently, so that empty ones take no space.
// All of them contain a T*, an array of the dynamic sizes and, for layout_stride, one of strides.
// A padded layout of Kokkos has another for the padded size, in the member `padded_stride`.

#include "plugin/libraries/mdspan.h"

#include <algorithm>

#include "formatter/base/text.h"
#include "plugin/libraries/element_buffer.h"
#include "plugin/libraries/library.h"
#include "plugin/target/type_name.h"

namespace tensorpeek {
namespace {

constexpr int64_t dynamic_extent = -1;

/// Returns the family of a template argument without its namespace, such as `layout_right`.
std::string unqualified_argument(const Type& mdspan, size_t argument) {
  const std::string family = family_of(template_argument_of(mdspan.name(), argument));
  return family.substr(family.rfind(':') + 1);
}

Result<void> check_mdspan(const Type& type) {
  TRY(check_mdspan_layout(type));
  if (unqualified_argument(type, 3) != "default_accessor") {
    return fail("its elements come from {}, which only the program can run",
                printable(unqualified_argument(type, 3)));
  }
  TRY(element_dtype(type.template_argument(0)));
  return {};
}

struct Members {
  std::vector<Object> pointers;
  std::vector<int64_t> integers, padding;
};

Result<void> collect_members(const Object& object, Members& members, std::vector<int64_t>& into) {
  if (object.type().kind() == Type::Kind::pointer) members.pointers.push_back(object);
  if (object.type().kind() == Type::Kind::array)
    std::ranges::copy(TRY(integers_of(TRY(as_sequence(object)))), back_inserter(into));
  for (const Field& field : object.type().fields()) {
    TRY(collect_members(object.part(field.offset, field.type), members,
                        field.name == "padded_stride" ? members.padding : into));
  }
  return {};
}

Result<Members> members_of(const Object& object) {
  Members members;
  TRY(collect_members(object, members, members.integers));
  return members;
}

Failure missing_members(std::string_view what, size_t expected, size_t found) {
  return fail("expected {} {} in an mdspan, found {}: with clang, compile with -fstandalone-debug",
              expected, what, found);
}

Result<Descriptor> read_mdspan(const Object& mdspan) {
  const Layout layout = TRY(mdspan_layout(mdspan.type(), mdspan));
  const std::vector<Object> pointers = TRY(members_of(mdspan)).pointers;
  if (pointers.size() != 1) return missing_members("pointer", 1, pointers.size());
  return stored_in(pointers.front(), layout);
}

const Dialect mdspan_dialect{
    "mdspan", Dialect::Product::elementwise, {{"rank", "dim"}, {"extent", "size"}}};

}  // namespace

Result<void> check_mdspan_layout(const Type& view) {
  const std::string layout = unqualified_argument(view, 2);
  if (layout == "layout_right" || layout == "layout_left" || layout == "layout_stride") return {};
  const bool is_padded = layout == "layout_right_padded" || layout == "layout_left_padded";
  if (is_padded && template_argument_of(view.name(), 2).starts_with("Kokkos::")) return {};
  return fail("expected layout_right, layout_left or layout_stride, found {}", printable(layout));
}

Result<Layout> mdspan_layout(const Type& view, const Object& holder) {
  Shape shape = TRY(template_constants(template_argument_of(view.name(), 1), 1));
  const std::string order = unqualified_argument(view, 2);
  const size_t integer_count =
      std::ranges::count(shape, dynamic_extent) + (order == "layout_stride" ? shape.size() : 0);
  const Members members = TRY(members_of(holder));
  if (members.integers.size() != integer_count)
    return missing_members("sizes and strides", integer_count, members.integers.size());

  auto next = members.integers.begin();

  for (int64_t& size : shape) size = size == dynamic_extent ? *next++ : size;
  const bool is_left = order.starts_with("layout_left");
  Shape allocated = shape;
  if (order.ends_with("_padded") && shape.size() > 1) {
    if (members.padding.size() != 1)
      return missing_members("padded size", 1, members.padding.size());
    (is_left ? allocated.front() : allocated.back()) = members.padding.front();
  }
  Layout layout{shape,
                (is_left ? Layout::column_major(allocated) : Layout::row_major(allocated)).strides};
  std::copy(next, members.integers.end(), layout.strides.begin());
  return layout;
}

extern const Library mdspan{
    "mdspan",
    {{"std::mdspan", read_mdspan, check_mdspan}, {"cuda::std::mdspan", read_mdspan, check_mdspan}},
    {},
    {},
    {&mdspan_dialect}};

}  // namespace tensorpeek
