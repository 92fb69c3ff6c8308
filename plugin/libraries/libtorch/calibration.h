// Measures the layout of libtorch's structures in the process itself, because release builds have
// no debug information and the members move between releases.
#pragma once

#include <optional>

#include "plugin/libraries/libtorch/layout.h"
#include "plugin/target/program.h"

namespace tensorpeek {

Result<TorchLayout> torch_layout(const Program& program);

/// Holds the offsets of two members of AutogradMeta.
struct AutogradLayout {
  int64_t grad_fn, requires_grad;
};

/// Returns nullopt if the code of this build is not recognised.
std::optional<AutogradLayout> autograd_layout(const Program& program);

}  // namespace tensorpeek
