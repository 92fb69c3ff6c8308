// Takes the place of the functions that compute a graph, and has ggml compute it one step at a
// time. Between steps no worker thread is writing, and no later node has yet reused the result's
// memory.

#include <atomic>
#include <cerrno>
#include <mutex>
#include <optional>
#include <string>

#include <unordered_set>
#include "plugin/agent/ggml/step.h"
#include "plugin/agent/imports.h"
#include "plugin/agent/system.h"

namespace tensorpeek::agent::ggml {
namespace {

using Status = int;
constexpr Status success = 0;

/// One of ggml's functions. Each that is diverted takes a graph and one other pointer.
struct Diversion {
  const char *library, *symbol;
  std::atomic<void*> original = nullptr;

  Status operator()(void* first, void* second) const {
    return reinterpret_cast<Status (*)(void*, void*)>(original.load())(first, second);
  }
  /// Returns false if the library is loaded, and its own calls of the function cannot be diverted.
  bool divert_to(auto* replacement) {
    const std::string path = loaded_library(library);
    if (path.empty()) return true;
    if (original == nullptr) original = find_symbol(path.c_str(), symbol);
    return original != nullptr &&
           divert_calls(symbol, original, reinterpret_cast<void*>(replacement));
  }
};

constinit Diversion cpu{"libggml-cpu", "ggml_graph_compute"};
constinit Diversion backend_sync{"libggml-base", "ggml_backend_graph_compute"};
constinit Diversion backend_async{"libggml-base", "ggml_backend_graph_compute_async"};
constinit Diversion scheduler_sync{"libggml-base", "ggml_backend_sched_graph_compute"};
constinit Diversion scheduler_async{"libggml-base", "ggml_backend_sched_graph_compute_async"};

std::atomic<uint64_t> libraries_diverted;
/// Counts the nodes that this thread has checked, or has counted as unchecked.
constinit thread_local int64_t nodes_handled = 0;

bool divert_all();

/// Runs the agent's work, if it is wanted, so that the program notices nothing of it.
bool if_wanted(const auto& work) {
  const int programs_errno = errno;
  const bool wanted = is_wanted();
  try {
    if (wanted) work();
  } catch (const std::exception&) {
    count(&AgentCounts::unchecked);  // Memory has run out.
  }
  errno = programs_errno;
  return wanted;
}

/// The CPU backend is often a plugin, and may have been loaded since the last graph.
void divert_new_libraries() {
  if (libraries_diverted != libraries_loaded()) divert_all();
}

/// `compute` takes a part of the graph.
Status compute_in_steps(Graph* graph, const auto& compute) {
  const int total = abi().node_count(graph);
  if_wanted([&] { forget_inputs(graph); });
  // Only these are sure to be in host memory. Another view may be of a tensor on a GPU.
  std::unordered_set<const Tensor*> traced;
  for (int index = 0, end = 0; index < total; index = end) {
    end = index + 1;
    if (const Tensor& node = *abi().node(graph, index); !is_computed(node)) {
      if (traced.contains(node.view_src)) if_wanted([&] { trace_view(node); });
      continue;
    }
    std::optional<Step> step;
    if_wanted([&] { step.emplace(graph, index); });
    end = step ? index + step->node_count() : total;
    Graph part = abi().view(graph, index, end);
    if (const Status status = compute(&part); status != success) return status;
    if (!step) break;
    nodes_handled += step->node_count();
    if_wanted([&] {
      step->finish();
      if (mailbox().settings.trace != 0) traced.insert(abi().node(graph, end - 1));
    });
  }
  return success;
}

/// Computes the graph whole, and counts the nodes that no diverted function inside has handled.
Status compute_and_count(const Diversion& compute, void* handle, Graph* graph,
                         std::string_view backend) {
  const int64_t before = nodes_handled;
  const Status status = compute(handle, graph);
  if (status != success) return status;
  if_wanted([&] {
    int64_t missed = before - nodes_handled;
    for (int i = 0; i < abi().node_count(graph); ++i)
      missed += is_computed(*abi().node(graph, i)) ? 1 : 0;
    for (; missed > 0; --missed, ++nodes_handled)
      count_unchecked("a node", std::string("it runs on ").append(backend));
  });
  return status;
}

/// Each step has the plan of the whole graph, and so the same threads and the same order of sums.
Status on_cpu(Graph* graph, void* plan) {
  if (!if_wanted([] {})) return cpu(graph, plan);
  return compute_in_steps(graph, [plan](Graph* part) { return cpu(part, plan); });
}

template <const Diversion& Compute>
Status on_backend(void* backend, Graph* graph) {
  if (!if_wanted(divert_new_libraries)) return Compute(backend, graph);
  const std::string_view name = abi().backend_name(backend);
  // The BLAS backend works in host memory, fuses nothing, and has finished when it returns.
  if (name != "BLAS") return compute_and_count(Compute, backend, graph, name);
  return compute_in_steps(graph, [backend](Graph* part) { return backend_async(backend, part); });
}

/// Clang inlines the scheduler's calls of its backends, so that only the CPU's can be diverted.
template <const Diversion& Compute>
Status on_scheduler(void* scheduler, Graph* graph) {
  if (!if_wanted(divert_new_libraries)) return Compute(scheduler, graph);
  return compute_and_count(Compute, scheduler, graph, "another backend than the CPU");
}

bool divert_all() {
  libraries_diverted = libraries_loaded();
  backend_async.divert_to(on_backend<backend_async>);
  backend_sync.divert_to(on_backend<backend_sync>);
  scheduler_async.divert_to(on_scheduler<scheduler_async>);
  scheduler_sync.divert_to(on_scheduler<scheduler_sync>);
  return cpu.divert_to(on_cpu);
}

}  // namespace

/// The debugger has a thread call this before a graph is computed. It returns null, or why it has
/// failed.
extern "C" [[gnu::visibility("default")]] const char* tensorpeek_observe_ggml() {
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);
  on_attach();
  if (const char* error = measure_abi()) return error;
  if (divert_all()) return nullptr;
  return "its CPU backend calls ggml_graph_compute directly, as it does with -Bsymbolic";
}

}  // namespace tensorpeek::agent::ggml
