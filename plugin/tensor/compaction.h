// Sparse tensors without their zeros, so that a walk costs only what they store.
#pragma once

#include "plugin/tensor/descriptor.h"

namespace tensorpeek {

struct Packing {
  /// In logical order: each place at which any of the tensors stores an element, and the first few
  /// at which none does, so that a search for the first zeros finds them.
  std::shared_ptr<const std::vector<int64_t>> places;
  /// For each tensor, a vector of its elements at those places.
  std::vector<Descriptor> tensors;
};

/// Whether `pack` takes it, and it is large enough to gain by that.
bool is_worth_packing(const Descriptor* tensor);

/// The tensors have one shape.
Result<Packing> pack(const Program& program, std::span<const Descriptor* const> tensors,
                     DeviceAccess access);

}  // namespace tensorpeek
