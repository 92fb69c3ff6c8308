// Products and decompositions. They take a matrix, or a stack of them on the last two axes, and
// copy it into the debugger, so their sizes are limited.
#pragma once

#include "plugin/tensor/math/values.h"

namespace tensorpeek {

/// As NumPy's `@`.
Result<Descriptor> matmul(const ReadContext& context, const Descriptor& a, const Descriptor& b);

enum class Decomposition : uint8_t { det, inv, eigvals, eigvalsh, svdvals };

Result<Descriptor> decompose(const ReadContext& context, Decomposition decomposition,
                             const Descriptor& tensor);

}  // namespace tensorpeek
