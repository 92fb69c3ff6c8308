// Builds and searches the control flow graph of a function.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "plugin/target/lifetime/code.h"

namespace tensorpeek {

/// The graph omits the back edges of loops, so a search stays within one iteration. Instructions
/// are identified by their index in `Code::instructions`.
class ControlFlow {
 public:
  /// A visitor returns this to continue along a path, to abandon that path, or to end the search.
  enum class Step : uint8_t { proceed, prune, found };
  using Visitor = std::function<Step(size_t)>;

  explicit ControlFlow(const Code& code);

  /// Returns the index of the instruction that contains the address.
  std::optional<size_t> index_of(Address address) const;
  const std::vector<size_t>& successors(size_t index) const { return successors_[index]; }
  /// Returns true if the instruction is reached in a way that the code does not show, as by an
  /// exception.
  bool has_unknown_origin(size_t index) const { return unknown_origins_[index]; }
  /// Returns true if the instruction has a back edge, which starts the next iteration of a loop.
  bool closes_loop(size_t index) const { return loop_ends_[index]; }

  // These visit the instructions on all paths from or to `start`, excluding `start` itself. They
  // return true as soon as the visitor returns `found`.
  bool finds_after(size_t start, const Visitor& visit) const;
  bool finds_before(size_t start, const Visitor& visit) const;

 private:
  void add_jump_tables(const Code& code);
  void drop_back_edges(size_t root, std::vector<uint8_t>& states);

  const std::vector<Instruction>& instructions_;
  std::vector<std::vector<size_t>> successors_, predecessors_;
  std::vector<bool> unknown_origins_, loop_ends_;
};

}  // namespace tensorpeek
