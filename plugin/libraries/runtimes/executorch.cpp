// clang++ leaves TensorImpl out of the debug information, so it is read by offset. Only newer
// releases go on to a device, so the memory map tells that.
// Tensor { TensorImpl* impl; }

#include <algorithm>

#include "plugin/libraries/library.h"
#include "plugin/libraries/libtorch/enums.h"
#include "plugin/libraries/runtimes/metadata.h"
#include "plugin/target/heap/freed.h"
#include "plugin/tensor/sources/storage.h"

namespace tensorpeek {
namespace {

struct ExecuTorchImpl {
  Address sizes, dim_order, strides, data;
  int64_t rank, count, largest_count;
  uint8_t dtype;  // as libtorch numbers it
};

/// `dim_order` lists the axes from the outermost in memory. It and `strides` may each be null.
Result<Layout> executorch_layout(const Program& program, const ExecuTorchImpl& impl) {
  Layout layout = Layout::row_major(TRY(integers_at<int32_t>(program, impl.sizes, impl.rank)));
  TRY(check_element_count(layout.shape, impl.count));
  if (impl.strides != 0) {
    layout.strides = TRY(integers_at<int32_t>(program, impl.strides, impl.rank));
  } else if (impl.dim_order != 0) {
    const auto order = TRY(integers_at<uint8_t>(program, impl.dim_order, impl.rank));
    Shape stored;
    for (const int64_t axis : order) {
      if (axis >= impl.rank || std::ranges::count(order, axis) > 1)
        return fail("corrupt tensor: the order of its axes is {}", bracketed(order));
      stored.push_back(layout.shape[axis]);
    }
    const Layout in_memory = Layout::row_major(stored);
    for (size_t i = 0; i < order.size(); ++i) layout.strides[order[i]] = in_memory.strides[i];
  }
  return layout;
}

Result<Descriptor> read_executorch_impl(const Object& object) {
  const auto impl = TRY(object.read<ExecuTorchImpl>());
  return Descriptor{.dtype = TRY(torch_dtype(impl.dtype)),
                    .layout = TRY(executorch_layout(object.program(), impl)),
                    .source = in_program(impl.data)};
}

Result<Descriptor> read_executorch(const Object& tensor) {
  const auto impl = TRY(tensor.read<Address>());
  if (impl == 0) return fail("undefined tensor");
  // A Tensor does not own its TensorImpl, and may outlive it.
  if (is_freed(tensor.program(), impl)) return fail("its TensorImpl has been freed");
  return read_executorch_impl({tensor.program(), {type_named("TensorImpl"), impl}});
}

}  // namespace

extern const Library executorch{
    "executorch",
    {{"executorch::runtime::etensor::Tensor", read_executorch},
     {"executorch::runtime::etensor::TensorImpl", read_executorch_impl}}};

}  // namespace tensorpeek
