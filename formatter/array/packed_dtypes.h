// The dtypes of under 8 bits. Their elements fill each byte from its lowest bits up.
#pragma once

#include "formatter/array/dtype.h"
#include "formatter/array/layout.h"

namespace tensorpeek {

/// Returns the built-in or packed dtype of exactly this name, or null.
const DType* find_stored_dtype(std::string_view name);

/// Works like `parse_dtype`, and also takes the packed dtypes and ggml's quantised ones. Bytes can
/// be read as these, but nothing can be converted to them.
Result<const DType*> parse_stored_dtype(std::string_view text);

/// Turns a layout of bytes into one of the elements in them, which get a last axis of their own.
Result<Layout> with_packed_axis(Layout bytes, const DType& packed);

}  // namespace tensorpeek
