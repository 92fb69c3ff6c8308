#include "plugin/operators/ggml.h"

#include "plugin/libraries/describe.h"

namespace tensorpeek {
namespace {

Result<Descriptor> describe_ggml_tensor(const Program& program, Address tensor) {
  return describe({program, {type_named("ggml_tensor"), tensor, nullptr, Value::Origin::checked}});
}

}  // namespace

// The agent diverts calls, so it must be loaded before the call that computes. A program that uses
// a graph again does not build it, and may not even plan it.
ObservedLibrary observed_ggml() {
  return {.name = "ggml",
          .first_symbols = {"ggml_build_forward_expand", "ggml_backend_sched_graph_compute_async",
                            "ggml_backend_graph_compute", "ggml_graph_plan", "ggml_graph_compute"},
          .entry_symbol = "tensorpeek_observe_ggml",
          .read_tensor = describe_ggml_tensor,
          .late_symbol = "ggml_graph_compute",
          .graph_file = "libggml-cpu"};
}

}  // namespace tensorpeek
