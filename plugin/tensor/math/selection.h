// Operations that pick some of the elements, and must read all of them to do so.
#pragma once

#include "plugin/tensor/math/values.h"

namespace tensorpeek {

/// Some values, with the indices along one axis at which they were found.
struct Found {
  Descriptor values, indices;
};

/// As in PyTorch, a NaN is larger than any number.
Result<Found> top_k(const ReadContext& context, const Descriptor& tensor, int64_t k, int64_t axis,
                    bool largest);

/// The distinct values in rising order. All NaNs count as one, which comes last.
Result<Descriptor> unique(const ReadContext& context, const Descriptor& tensor);

/// NumPy's advanced index on the axes from `axis` on. `index` is a mask of their shape, or has
/// integer indices into the first of them.
Result<Descriptor> select(const ReadContext& context, const Descriptor& tensor, size_t axis,
                          const Descriptor& index);

}  // namespace tensorpeek
