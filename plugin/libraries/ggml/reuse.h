// Works out which of ggml's tensors have lost their values. Its allocator gives a node's memory to
// a later one as soon as the last reader has run.
#pragma once

#include <map>

#include "plugin/libraries/ggml/graph.h"
#include "plugin/libraries/ggml/node.h"

namespace tensorpeek {

struct LostValues {
  enum class Cause : uint8_t {
    /// A later node has its result in the same memory.
    reused,
    /// Another tensor has the same memory, and nothing says which was written last.
    shared,
    /// A backend may compute it as a part of the next node, and never store it.
    fused
  };

  Cause cause;
  Address other;
};

using GgmlNodes = std::map<Address, GgmlNode>;
using GgmlLosses = std::map<Address, LostValues>;

// `known` has the tensors that could be read, with their sources and the tensors that they view.

/// Unless `is_running`, the graph is taken to have been computed to its end.
Result<GgmlLosses> losses_in_graph(const Program& program, const GgmlNodes& known,
                                   const GgmlGraph& graph, bool is_running);
/// This is for tensors that are in no graph, so that the order of their writes is unknown.
Result<GgmlLosses> losses_without_order(const Program& program, const GgmlNodes& known,
                                        const std::vector<Address>& tensors);

}  // namespace tensorpeek
