// Release builds of libtorch have no debug information, and its structures move between releases,
// so their layout is measured in the process itself.
#pragma once

#include <array>
#include <optional>

#include "plugin/target/program.h"

namespace tensorpeek {

/// The part of a TensorImpl from `sizes_and_strides_` to its end.
struct TorchGeometry {
  static constexpr int inline_rank = 5;

  int64_t rank;
  /// With a higher rank, the first is the address of all the sizes and then the strides.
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
  int64_t first_member;  // of any reference-counted object, after its counts
  int64_t geometry;      // in a TensorImpl
  int view_key;          // the bit of ADInplaceOrView, which the keys that we need adjoin
  int dtype_count;
};

Result<TorchLayout> torch_layout(const Program& program);

/// Offsets in an AutogradMeta.
struct AutogradLayout {
  int64_t grad_fn, requires_grad;
};

/// Nothing if this build is not understood.
std::optional<AutogradLayout> autograd_layout(const Program& program);

}  // namespace tensorpeek
