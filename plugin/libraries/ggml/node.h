// Reads the members of a ggml_tensor, with or without debug information.
#pragma once

#include <array>

#include "formatter/array/dtype.h"
#include "plugin/target/object.h"

namespace tensorpeek {

/// A ggml_tensor, which is also a node of a graph: it is the result of `op` on `src`.
struct GgmlNode {
  using Axes = std::array<int64_t, 4>;

  const DType* dtype;
  Axes ne, nb;
  int32_t op, first_parameter, flags;
  std::array<Address, 10> src;
  Address buffer, view_src, data, extra;
  /// The name is not yet safe to show.
  std::string name;

  /// Returns `ne` with the outermost axis first, and without the leading ones.
  std::vector<int64_t> shape() const;
};

Result<GgmlNode> read_ggml_node(const Object& tensor);

/// Gives a ggml_tensor its members if the debug information lacks them. That happens in a program
/// that only passes `ggml_tensor*` around. Any other object is returned as it is.
Result<Object> with_ggml_members(const Object& object);

}  // namespace tensorpeek
