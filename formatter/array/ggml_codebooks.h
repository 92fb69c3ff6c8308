// ggml's IQ1, IQ2 and IQ3 types store indices into codebooks of short vectors. Those were found by
// a search, and cannot be derived, so they are taken from a copy of ggml.
#pragma once

#include <functional>
#include <vector>

#include "formatter/array/dtype.h"

namespace tensorpeek {

/// Returns each run of `size` bytes that may be ggml's table `symbol`, which its exported
/// `function` reads. A checksum then tells which of them is.
using CodebookSearch = std::function<std::vector<std::vector<int8_t>>(
    std::string_view symbol, const std::string& function, size_t size)>;

/// Returns a dtype that decodes what `named` only names, or `named` itself if it has no codebook.
/// A codebook is kept once it is found. Only the main thread may call this.
Result<const DType*> with_codebook(const DType& named, const CodebookSearch& search);

}  // namespace tensorpeek
