// TensorView <Element, Layout> { Element* ptr_; Layout { Coord stride_; } layout_; Coord extent_; }
// Coord                        { Index idx[rank]; }

#include <algorithm>

#include "formatter/base/text.h"
#include "plugin/libraries/element_buffer.h"
#include "plugin/libraries/library.h"
#include "plugin/target/type_name.h"

namespace tensorpeek {
namespace {

struct CutlassLayout {
  std::string_view name;
  /// For each axis, 0 is the stride 1, and 1 is the first stride that the layout stores.
  std::vector<size_t> strides;
};

const std::vector<CutlassLayout> cutlass_layouts{
    {"cutlass::layout::RowMajor", {1, 0}},
    {"cutlass::layout::ColumnMajor", {0, 1}},
    {"cutlass::layout::TensorNHWC", {3, 2, 1, 0}},
    {"cutlass::layout::TensorNCHW", {3, 1, 0, 2}},
    {"cutlass::layout::TensorNDHWC", {4, 3, 2, 1, 0}},
};

Result<const CutlassLayout*> layout_of_view(const Type& view) {
  const std::string_view name = template_argument_of(view.name(), 1);
  const auto found = std::ranges::find(cutlass_layouts, name, &CutlassLayout::name);
  if (found != cutlass_layouts.end()) return &*found;
  return fail("expected RowMajor, ColumnMajor, TensorNHWC, TensorNCHW or TensorNDHWC, found {}",
              printable(name));
}

Result<void> check_tensor_view(const Type& view) {
  TRY(layout_of_view(view));
  TRY(element_dtype(view.template_argument(0)));
  return {};
}

Result<Descriptor> read_tensor_view(const Object& view) {
  auto stored = TRY(integers_of(TRY(as_sequence(TRY(view.member("layout_.stride_.idx"))))));
  stored.insert(stored.begin(), 1);
  const std::vector<size_t>& order = TRY(layout_of_view(view.type()))->strides;
  if (stored.size() != order.size())
    return fail("expected {} strides, found {}", order.size() - 1, stored.size() - 1);
  Layout layout{TRY(integers_of(TRY(as_sequence(TRY(view.member("extent_.idx"))))))};
  for (const size_t index : order) layout.strides.push_back(stored[index]);
  return stored_in(TRY(view.member("ptr_")), layout);
}

}  // namespace

extern const Library cutlass{"cutlass",
                             {{"cutlass::TensorView", read_tensor_view, check_tensor_view}},
                             {{{"cutlass::half_t", "float16"},
                               {"cutlass::bfloat16_t", "bfloat16"},
                               {"cutlass::float_e4m3_t", "float8_e4m3fn"},
                               {"cutlass::float_e5m2_t", "float8_e5m2"}},
                              {"cutlass::complex"}}};

}  // namespace tensorpeek
