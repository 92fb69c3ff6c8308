// The agent is built without ggml's headers, so that one binary serves every release. It calls
// exported functions, and checks with them that a tensor has the layout below.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "plugin/agent/debugger.h"

namespace tensorpeek::agent::ggml {

struct Tensor {
  static constexpr int32_t input_flag = 1, compute_flag = 16;

  int32_t type;
  const void* buffer;
  std::array<int64_t, 4> ne, nb;
  int32_t op;
  std::array<int32_t, 16> op_params;
  int32_t flags;
  std::array<const Tensor*, 10> src;
  const Tensor* view_src;
  size_t view_offs;
  const std::byte* data;
  std::array<char, 64> name;
  const void* extra;
  std::array<char, 8> padding;
};

/// Only ggml reads a ggml_cgraph. This has room for one of any release.
struct Graph {
  std::array<uint64_t, 64> words;
};

struct Abi {
  int (*node_count)(const Graph*);
  const Tensor* (*node)(const Graph*, int index);
  Graph (*view)(const Graph*, int begin, int end);
  const char* (*operator_name)(const Tensor*);
  const char* (*type_name)(int32_t type);
  size_t (*byte_count)(const Tensor*);
  size_t (*row_bytes)(int32_t type, int64_t elements);
  const char* (*backend_name)(const void* backend);

  /// Newer releases compute only the nodes that have `compute_flag`.
  bool selects_nodes;
};

inline const Abi& abi() { return lasting<Abi>(); }

/// Returns null, or else what is not understood about this ggml.
const char* measure_abi();

}  // namespace tensorpeek::agent::ggml
