// Finds the tensors of a ggml_cgraph or a ggml_context.
#pragma once

#include "plugin/target/program.h"

namespace tensorpeek {

struct GgmlGraph {
  /// The nodes are in the order in which they are computed.
  std::vector<Address> nodes, leafs;
};

struct GgmlContext {
  std::vector<Address> tensors, graphs;
};

Result<GgmlGraph> read_ggml_graph(const Program& program, Address graph);
Result<GgmlContext> read_ggml_context(const Program& program, Address context);

}  // namespace tensorpeek
