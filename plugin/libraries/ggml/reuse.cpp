#include "plugin/libraries/ggml/reuse.h"

#include <algorithm>
#include <set>

#include "plugin/libraries/ggml/operator_names.h"
#include "plugin/target/progress.h"

namespace tensorpeek {
namespace {

constexpr int32_t output_flag = 2;

/// The memory of one tensor.
struct Footprint : AddressRange {
  Address tensor;
  /// This is the tensor that it views, or else itself.
  Address owner;
  /// Most backends invent their addresses, which then mean something only within one buffer.
  Address buffer;

  bool shares_with(const Footprint& other) const {
    return overlaps(other) && buffer == other.buffer && size() > 0 && other.size() > 0;
  }
};

Footprint footprint_of(const GgmlNodes& known, Address tensor) {
  const GgmlNode& node = known.at(tensor);
  const Address owner = known.contains(node.view_src) ? node.view_src : tensor;
  uint64_t bytes = node.dtype->block_bytes;
  for (size_t axis = 0; axis < node.ne.size(); ++axis) {
    const bool counts_blocks = node.nb[axis] == node.dtype->block_bytes;
    const uint64_t steps = node.ne[axis] / (counts_blocks ? node.dtype->block_size : 1);
    if (steps > 1) bytes += (steps - 1) * node.nb[axis];
  }
  if (node.data == 0 || std::ranges::count(node.ne, 0) > 0) bytes = 0;
  return {{node.data, node.data + bytes}, tensor, owner, known.at(owner).buffer};
}

bool only_views(std::string_view op) {
  return op == "VIEW" || op == "RESHAPE" || op == "PERMUTE" || op == "TRANSPOSE";
}

/// A tensor of a graph, at its turn in the computation.
struct Turn : Footprint {
  bool writes;
  /// A leaf and its views show what the leaf holds now, whichever nodes have written into it.
  bool shows_leaf;
};

/// The leafs come first. A scheduler's copy of another backend's tensor is neither a leaf nor a
/// node, and is written before its first reader runs.
std::vector<Turn> turns_of(const Program& program, const GgmlNodes& known, const GgmlGraph& graph) {
  std::vector<Turn> turns;
  std::set<Address> seen;
  const auto add = [&](Address tensor, bool is_copy) {
    if (!known.contains(tensor) || !seen.insert(tensor).second) return;
    const Footprint footprint = footprint_of(known, tensor);
    const GgmlNode& node = known.at(tensor);
    const bool computes = node.op != 0 && !only_views(ggml_operator_name(program, node));
    turns.push_back({footprint, computes || (is_copy && node.op == 0),
                     !computes && known.at(footprint.owner).op == 0});
  };
  for (const Address leaf : graph.leafs) add(leaf, false);
  for (const Address node : graph.nodes) {
    if (!known.contains(node)) continue;
    for (const Address source : known.at(node).src) add(source, true);
    add(node, false);
  }
  return turns;
}

/// The CPU backend computes an RMS_NORM and the MUL after it in one pass, if nothing else reads it.
void add_fused(const Program& program, const GgmlNodes& known, const GgmlGraph& graph,
               GgmlLosses& losses) {
  std::map<Address, int64_t> uses;
  for (const Address node : graph.nodes) {
    if (!known.contains(node)) continue;
    for (const Address source : known.at(node).src) ++uses[source];
  }
  for (size_t i = 0; i + 1 < graph.nodes.size(); ++i) {
    const auto norm = known.find(graph.nodes[i]), next = known.find(graph.nodes[i + 1]);
    if (norm == known.end() || next == known.end()) continue;
    if (uses[norm->first] == 1 && std::ranges::count(next->second.src, norm->first) == 1 &&
        (norm->second.flags & output_flag) == 0 && norm->second.view_src == 0 &&
        ggml_operator_name(program, norm->second) == "RMS_NORM" &&
        ggml_operator_name(program, next->second) == "MUL")
      losses.insert({norm->first, {LostValues::Cause::fused, next->first}});
  }
}

}  // namespace

Result<GgmlLosses> losses_in_graph(const Program& program, const GgmlNodes& known,
                                   const GgmlGraph& graph, bool is_running) {
  const std::vector<Turn> turns = turns_of(program, known, graph);
  GgmlLosses losses;
  Progress progress(program.console(), std::ssize(turns));
  for (auto turn = turns.begin(); turn != turns.end(); ++turn) {
    TRY(progress.reach(turn - turns.begin()));
    const auto overwrites = [&](const Turn& other) {
      return other.writes && other.shares_with(*turn) &&
             (!turn->shows_leaf || other.owner != turn->owner);
    };
    // While the graph runs, a node may not yet have replaced an earlier tensor's values.
    const auto precedes = [&](const Turn& other) {
      return other.shares_with(*turn) && (turn->writes || other.owner != turn->owner);
    };
    if (const auto later = std::find_if(turn + 1, turns.end(), overwrites); later != turns.end()) {
      const auto cause = is_running ? LostValues::Cause::shared : LostValues::Cause::reused;
      losses[turn->tensor] = {cause, later->tensor};
    } else if (const auto earlier = is_running ? std::find_if(turns.begin(), turn, precedes) : turn;
               earlier != turn) {
      losses[turn->tensor] = {LostValues::Cause::shared, earlier->tensor};
    }
  }
  add_fused(program, known, graph, losses);
  return losses;
}

Result<GgmlLosses> losses_without_order(const Program& program, const GgmlNodes& known,
                                        const std::vector<Address>& tensors) {
  std::vector<Footprint> footprints;
  for (const auto& [tensor, node] : known) footprints.push_back(footprint_of(known, tensor));
  GgmlLosses losses;
  Progress progress(program.console(), std::ssize(tensors));
  for (const Address& tensor : tensors) {
    TRY(progress.reach(&tensor - tensors.data()));
    if (!known.contains(tensor)) continue;
    const Footprint own = footprint_of(known, tensor);
    const auto other = std::ranges::find_if(footprints, [&](const Footprint& candidate) {
      return candidate.owner != own.owner && candidate.shares_with(own);
    });
    if (other != footprints.end()) losses[tensor] = {LostValues::Cause::shared, other->tensor};
  }
  return losses;
}

}  // namespace tensorpeek
