#include "plugin/tensor/copy.h"

#include <algorithm>

#include "formatter/base/allocation.h"
#include "formatter/base/table.h"
#include "plugin/tensor/sources/storage.h"
#include "plugin/tensor/sparse/sparse_copy.h"

namespace tensorpeek {

int64_t copy_size(const Descriptor& tensor) {
  return element_count({element_count(tensor.layout.shape), tile_dtype(tensor).block_bytes});
}

Result<TensorCopy> copy_of(const Program& program, const Descriptor& tensor, DeviceAccess access) {
  const DType& dtype = tile_dtype(tensor);
  const auto bytes = std::make_shared<Bytes>();
  bytes->reserve(copy_size(tensor));
  WalkReport report = TRY(walk(
      program, {&tensor}, {access, Walk::Order::runs}, [&](const Chunk& chunk) -> Result<void> {
        const size_t start = chunk.indices[0] * dtype.block_bytes;
        bytes->resize(std::max(bytes->size(), start + chunk.bytes().size()));
        std::ranges::copy(chunk.bytes(), &(*bytes)[start]);
        return {};
      }));
  return TensorCopy{{.library = tensor.library,
                     .dtype = &dtype,
                     .layout = Layout::row_major(tensor.layout.shape),
                     .device = {Device::Kind::cpu},
                     .source = in_debugger(bytes),
                     .is_bgr = tensor.is_bgr,
                     .dialect = tensor.dialect,
                     .orientation = tensor.orientation},
                    std::move(report)};
}

Result<KeptCopy> copy_to_keep(const Program& program, const Descriptor& tensor, DeviceAccess access,
                              const std::function<Result<void>(int64_t)>& check_size) {
  if (is_worth_copying_as_sparse(tensor)) {
    KeptCopy copy = TRY(sparse_copy_of({program, access}, tensor));
    TRY(check_size(copy.bytes));
    return copy;
  }
  const int64_t size = copy_size(tensor);
  TRY(check_size(size));
  if (!has_room_for(size)) {
    return fail(
        "the debugger cannot allocate the {} that the copy would take: add a subscript, or use "
        "'tensor save'",
        byte_size(size));
  }
  const TensorCopy copy = TRY(copy_of(program, tensor, access));
  return KeptCopy{copy.tensor, size, copy.report.unsynced};
}

}  // namespace tensorpeek
