// const_multi_array_ref, const_multi_array_view
//   { T* base_; boost::array extent_list_, stride_list_, index_base_list_; index origin_offset_; }
// const_sub_array { T* base_; const size_t* extents_; const index* strides_, * index_base_; }
// The origin is where the indices would all be 0, which may be outside the array. The other classes
// derive from these three.

#include <algorithm>

#include "plugin/libraries/arrays/strided_array.h"
#include "plugin/libraries/element_buffer.h"
#include "plugin/libraries/library.h"
#include "plugin/target/type_name.h"

namespace tensorpeek {
namespace {

Result<void> check_multi_array(const Type& type) {
  TRY(element_dtype(type.template_argument(0)));
  return {};
}

Result<std::vector<int64_t>> multi_array_axes(const Object& array, std::string_view list,
                                              std::string_view pointer) {
  if (!array.type().field(pointer)) return integers_of(TRY(as_sequence(TRY(array.member(list)))));
  return integers_of({TRY(TRY(array.member(pointer)).dereference()),
                      TRY(template_constant(array.type().name(), 1))});
}

Result<Descriptor> read_multi_array(const Object& array) {
  const Layout layout{TRY(multi_array_axes(array, "extent_list_.elems", "extents_")),
                      TRY(multi_array_axes(array, "stride_list_.elems", "strides_"))};
  const auto bases = TRY(multi_array_axes(array, "index_base_list_.elems", "index_base_"));
  if (bases.size() != layout.rank() || layout.strides.size() != layout.rank())
    return fail("expected a size, a stride and an index base for each axis");

  Address first = array.type().field("origin_offset_") ? TRY(array.integer("origin_offset_")) : 0;
  for (size_t axis = 0; axis < layout.rank(); ++axis)
    first += static_cast<Address>(bases[axis]) * layout.strides[axis];
  ElementBuffer buffer = TRY(buffer_of(TRY(array.member("base_"))));
  buffer.data += first * buffer.element->size();
  Descriptor tensor = TRY(stored_in(buffer, layout));
  if (std::ranges::count(bases, 0) != std::ssize(bases)) mark_bounds(tensor, bases);
  return tensor;
}

// Its `size` is that of the first axis.
const Dialect boost_dialect{"Boost",
                            Dialect::Product::elementwise,
                            {{"size", ""}, {"num_elements", "numel"}, {"num_dimensions", "dim"}}};

}  // namespace

extern const Library boost{
    "boost",
    {{"boost::multi_array", read_multi_array, check_multi_array},
     {"boost::multi_array_ref", read_multi_array, check_multi_array},
     {"boost::const_multi_array_ref", read_multi_array, check_multi_array},
     {"boost::detail::multi_array::sub_array", read_multi_array, check_multi_array},
     {"boost::detail::multi_array::const_sub_array", read_multi_array, check_multi_array},
     {"boost::detail::multi_array::multi_array_view", read_multi_array, check_multi_array},
     {"boost::detail::multi_array::const_multi_array_view", read_multi_array, check_multi_array}},
    {},
    {},
    {&boost_dialect}};

}  // namespace tensorpeek
