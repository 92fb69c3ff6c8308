// The tensors of a ggml graph or context, by name.
#pragma once

#include "plugin/expressions/collection.h"

namespace tensorpeek {

/// Whether this is the name of ggml's graph or of its context.
bool is_ggml_collection(std::string_view type);

/// A tensor whose memory may hold another's values has none.
Result<Collection> ggml_collection(const Program& program, std::string_view type, Address address);

}  // namespace tensorpeek
