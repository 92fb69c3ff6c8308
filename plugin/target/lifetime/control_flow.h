#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "plugin/target/lifetime/code.h"

namespace tensorpeek {

/// Which instructions of a function can follow which, within one turn of each loop: the jumps that
/// start another turn are left out. Instructions are named by their index in `Code::instructions`.
class ControlFlow {
 public:
  /// What a search does at an instruction.
  enum class Step : uint8_t { go_on, turn_back, found };
  using Visitor = std::function<Step(size_t)>;

  explicit ControlFlow(const Code& code);

  /// The instruction that holds this address.
  std::optional<size_t> index_of(Address address) const;
  const std::vector<size_t>& successors(size_t index) const { return successors_[index]; }
  /// Whether it is reached in a way that the code does not show, such as by an exception.
  bool has_unknown_origin(size_t index) const { return unknown_origins_[index]; }
  /// Whether it may go on to another turn of a loop.
  bool closes_loop(size_t index) const { return loop_ends_[index]; }

  // Each visits the instructions on all paths from or to `start`, but not `start` itself.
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
