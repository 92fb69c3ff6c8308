// Reads the weights that ggml's CPU backend has repacked for its matrix products.
#pragma once

#include "plugin/libraries/ggml/node.h"
#include "plugin/tensor/descriptor.h"

namespace tensorpeek {

/// Returns the source of the blocks that `node` had before its `owner`, which is the tensor that it
/// views or else itself, was repacked. It fails if a backend has given it any other layout.
Result<SourcePtr> before_repacking(const Program& program, const GgmlNode& node,
                                   const GgmlNode& owner);

}  // namespace tensorpeek
