// mdspan <T, extents<Index, Sizes...>, Layout, Accessor>
// Each implementation names and nests the members differently, so that empty ones take no space.
// All of them contain a T*, an array of the dynamic sizes and, for layout_stride, one of strides.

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
  const std::string layout = unqualified_argument(type, 2);
  if (layout != "layout_right" && layout != "layout_left" && layout != "layout_stride")
    return fail("expected layout_right, layout_left or layout_stride, found {}", printable(layout));
  if (unqualified_argument(type, 3) != "default_accessor") {
    return fail("its elements come from {}, which only the program can run",
                printable(unqualified_argument(type, 3)));
  }
  TRY(element_dtype(type.template_argument(0)));
  return {};
}

struct Members {
  std::vector<Object> pointers;
  std::vector<int64_t> integers;
};

Result<void> collect_members(const Object& object, Members& members) {
  if (object.type().kind() == Type::Kind::pointer) members.pointers.push_back(object);
  if (object.type().kind() == Type::Kind::array)
    std::ranges::copy(TRY(integers_of(TRY(as_sequence(object)))), back_inserter(members.integers));
  for (const Field& field : object.type().fields())
    TRY(collect_members(object.part(field.offset, field.type), members));
  return {};
}

Result<Descriptor> read_mdspan(const Object& mdspan) {
  Shape shape = TRY(template_constants(template_argument_of(mdspan.type().name(), 1), 1));
  const std::string order = unqualified_argument(mdspan.type(), 2);
  const size_t integer_count =
      std::ranges::count(shape, dynamic_extent) + (order == "layout_stride" ? shape.size() : 0);
  Members members;
  TRY(collect_members(mdspan, members));
  if (members.pointers.size() != 1 || members.integers.size() != integer_count) {
    return fail(
        "expected a pointer and {} integers in an mdspan, found {} and {}: with clang, compile "
        "with -fstandalone-debug",
        integer_count, members.pointers.size(), members.integers.size());
  }

  auto next = members.integers.begin();
  for (int64_t& size : shape) size = size == dynamic_extent ? *next++ : size;
  Layout layout = order == "layout_left" ? Layout::column_major(shape) : Layout::row_major(shape);
  std::copy(next, members.integers.end(), layout.strides.begin());
  return stored_in(members.pointers.front(), layout);
}

const Dialect mdspan_dialect{
    "mdspan", Dialect::Product::elementwise, {{"rank", "dim"}, {"extent", "size"}}};

}  // namespace

extern const Library mdspan{
    "mdspan",
    {{"std::mdspan", read_mdspan, check_mdspan}, {"cuda::std::mdspan", read_mdspan, check_mdspan}},
    {},
    {},
    {&mdspan_dialect}};

}  // namespace tensorpeek
