#include "plugin/tensor/sparse/sparse_copy.h"

#include "formatter/base/allocation.h"
#include "plugin/tensor/math/values.h"
#include "plugin/tensor/sparse/sparse.h"

namespace tensorpeek {

bool is_worth_copying_as_sparse(const Descriptor& tensor) {
  constexpr int64_t largest_dense_part = 1'000'000;
  const int64_t count = element_count(tensor.layout.shape);
  return tensor.source->is_sparse() && count > (tensor.marks.is_view ? largest_dense_part : 0);
}

Result<KeptCopy> sparse_copy_of(const ReadContext& context, const Descriptor& tensor) {
  const StoredElements stored = TRY(tensor.source->stored_elements(context));
  if (!stored.unreadable.empty())
    return context.program.unreadable(stored.report.holes.front().begin);
  const int64_t count = std::ssize(stored.entries);
  if (!has_room_for(3 * count * int64_t{sizeof(StoredElements::Entry)}))
    return fail("the debugger cannot allocate room for its {} stored values", count);
  std::vector<int64_t> offsets;
  std::vector<Element> values;
  offsets.reserve(count);
  values.reserve(count);
  for (const auto& [offset, value] : stored.entries) {
    offsets.push_back(offset);
    values.push_back(value);
  }

  // The copy keeps the original's layout, over a sparse vector of the source's offsets.
  const DType& plain = tile_dtype(tensor);
  std::vector<uint64_t> words;
  const CoordinateSparse parts{
      tensor_of_numbers(std::span<const int64_t>(offsets), dtype("int64"), {1, count}),
      tensor_of_numbers(numbers_of(values, plain, words), plain, {count}), true};
  const int64_t last =
      std::max(reach(tensor.layout)->highest, offsets.empty() ? 0 : offsets.back());
  Descriptor copy{.library = tensor.library,
                  .layout = Layout::row_major({last + 1}),
                  .marks = {.others = {"sparse"}},
                  .dialect = tensor.dialect,
                  .orientation = tensor.orientation};
  set_sparse_elements(context.program, copy, parts);
  TRY(check_has_values(copy));
  copy.layout = tensor.layout;
  return KeptCopy{copy, parts.indices.byte_count() + parts.values.byte_count(),
                  stored.report.unsynced};
}

}  // namespace tensorpeek
