// Measures the layout of libtorch's structures in the process itself, because release builds have
// no debug information and the members move between releases.
#pragma once

#include <array>
#include <optional>

#include "plugin/target/program.h"

namespace tensorpeek {

/// Mirrors a TensorImpl from `sizes_and_strides_` to its end.
struct TorchGeometry {
  static constexpr int inline_rank = 5;

  int64_t rank;
  /// Above `inline_rank`, `sizes[0]` is the address of an array of the sizes and then the strides.
  std::array<int64_t, inline_rank> sizes;
  std::array<int64_t, inline_rank> strides;
  int64_t storage_offset, numel;
  uint16_t dtype;
  std::array<uint8_t, 3> device;  // an optional<Device>
  std::array<uint8_t, 3> flags;
  uint64_t keys;
};

struct TorchLayout {
  Address undefined;     // the TensorImpl that all undefined tensors share
  int64_t first_member;  // its offset in a reference-counted object, after the counts
  int64_t geometry;      // the offset of the TorchGeometry in a TensorImpl
  int view_key;          // the bit of dispatch key ADInplaceOrView; the lazy keys are just below it
  int dtype_count;
};

Result<TorchLayout> torch_layout(const Program& program);

/// Holds the offsets of two members of AutogradMeta.
struct AutogradLayout {
  int64_t grad_fn, requires_grad;
};

/// Returns nullopt if the code of this build is not recognised.
std::optional<AutogradLayout> autograd_layout(const Program& program);

}  // namespace tensorpeek
