// The least that can be computed by itself without changing a result.
#pragma once

#include "plugin/agent/ggml/abi.h"
#include "plugin/agent/operation.h"

namespace tensorpeek::agent::ggml {

/// Returns false for a view, an empty tensor, and a node that the graph does not select.
bool is_computed(const Tensor& node);

/// Call this before a graph is computed. The program has filled its inputs anew.
void forget_inputs(const Graph* graph);

/// Writes a line for a node that is not computed, if it is a view. Its elements must be readable.
void trace_view(const Tensor& node);

/// One node, or the two that the CPU backend may fuse into one kernel.
class Step {
 public:
  /// Starts at the node `index`, which must be computed, and must not have run yet.
  Step(const Graph* graph, int index);

  int node_count() const { return first_ == last_ ? 1 : 2; }
  /// Call this when the nodes have run. It traces them, checks them, and may stop in the debugger.
  void finish();

 private:
  void add_input(const Tensor& source, std::string_view role);

  const Tensor *first_, *last_;
  Operation operation_;
};

}  // namespace tensorpeek::agent::ggml
