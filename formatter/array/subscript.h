// These functions apply NumPy's basic subscripts, such as `0, ::2, -1, ..., None`.
#pragma once

#include <optional>
#include <string_view>
#include <variant>
#include <vector>

#include "formatter/array/layout.h"
#include "formatter/base/error.h"

namespace tensorpeek {

struct Slice {
  std::optional<int64_t> start, stop, step;
};
struct Ellipsis {};
struct NewAxis {};
using Subscript = std::vector<std::variant<int64_t, Slice, Ellipsis, NewAxis>>;

/// Returns the view that the subscript selects. `dtype_name` is used only in error messages.
Result<Layout> apply_subscript(const Layout& layout, const Subscript& subscript,
                               std::string_view dtype_name);

}  // namespace tensorpeek
