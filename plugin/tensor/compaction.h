// Sparse tensors without their zeros, so that a walk costs only what they store.
#pragma once

#include "plugin/tensor/source.h"

namespace tensorpeek {

struct Compaction {
  /// The rising flat indices at which any of the tensors stores an element. The first few at which
  /// none does are included, so that a search for the first zeros finds them.
  std::shared_ptr<const std::vector<int64_t>> indices;
  /// For each tensor, a vector of its elements at those indices.
  std::vector<Descriptor> tensors;
  /// The first flat index at which none of them stores an element.
  std::optional<int64_t> first_zero;
};

/// Whether `compact` takes the tensor, and it is large enough to gain by that.
bool is_worth_compacting(const Descriptor& tensor);

/// The tensors must have one shape.
Result<Compaction> compact(const ReadContext& context, std::span<const Descriptor> tensors);

}  // namespace tensorpeek
