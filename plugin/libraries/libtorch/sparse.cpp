// SparseTensorImpl    { TensorImpl; int64_t sparse_dim, dense_dim; Tensor indices, values;
//                       bool coalesced; }
// SparseCsrTensorImpl { TensorImpl; Tensor compressed_indices, plain_indices, values; Layout; }

#include <algorithm>

#include "plugin/libraries/libtorch/tensor_impl.h"
#include "plugin/tensor/sparse/sparse.h"

namespace tensorpeek {
namespace {

struct CompressedLayout {
  int number;  // in c10::Layout
  std::string_view name;
  bool by_columns, in_blocks;
};

constexpr auto compressed_layouts = std::to_array<CompressedLayout>({
    {2, "sparse_csr", false, false},
    {4, "sparse_csc", true, false},
    {5, "sparse_bsr", false, true},
    {6, "sparse_bsc", true, true},
});

void add_entry_count(Descriptor& tensor, const Descriptor& indices) {
  if (indices.layout.rank() > 0) tensor.details.line("nnz", indices.layout.shape.back());
}

}  // namespace

Result<void> add_coordinates(const Program& program, Address members, Descriptor& tensor) {
  struct Members {
    int64_t sparse_dim, dense_dim;
    Address indices, values;
    uint8_t coalesced;
  };
  tensor.marks.others.emplace_back("sparse_coo");
  const auto own = TRY(program.read<Members>(members));
  CoordinateSparse parts{TRY(read_torch_part(program, own.indices)),
                         TRY(read_torch_part(program, own.values)), own.coalesced == 1};
  add_entry_count(tensor, parts.indices);
  tensor.details.line("coalesced", parts.sorted);
  set_sparse_elements(program, tensor, parts);
  return {};
}

Result<void> add_compressed(const Program& program, Address members, Descriptor& tensor) {
  struct Members {
    Address outer, inner, values;
    uint8_t layout;
  };
  const auto own = TRY(program.read<Members>(members));
  const auto* layout = std::ranges::find(compressed_layouts, own.layout, &CompressedLayout::number);
  if (layout == compressed_layouts.end())
    return fail("its layout is number {}: expected CSR, CSC, BSR or BSC", own.layout);
  tensor.marks.others.emplace_back(layout->name);

  CompressedSparse parts{.by_columns = layout->by_columns,
                         .outer = TRY(read_torch_part(program, own.outer)),
                         .inner = TRY(read_torch_part(program, own.inner)),
                         .values = TRY(read_torch_part(program, own.values))};
  const size_t block_axis = parts.inner.layout.rank();
  if (layout->in_blocks && parts.values.layout.rank() >= block_axis + 2) {
    parts.block_rows = parts.values.layout.shape[block_axis];
    parts.block_columns = parts.values.layout.shape[block_axis + 1];
  }
  add_entry_count(tensor, parts.inner);
  set_sparse_elements(program, tensor, parts);
  return {};
}

}  // namespace tensorpeek
