// Decides which variables of a frame are alive.
#pragma once

#include <map>

#include "plugin/target/lifetime/construction.h"

namespace tensorpeek {

/// Holds the variables in scope in a frame. Results that depend only on the point in the code are
/// cached, and reused whenever the program stops there again.
class Scope {
 public:
  struct Variable {
    Declaration declaration;
    /// This becomes false once the whole variable is known to be alive at this point.
    bool needs_check = true;
    std::optional<Statement> statement;
    int furthest_line = 0;
  };

  Scope(const Program& program, Frame& frame);

  /// Returns the variables, with those of outer blocks first.
  const std::vector<Variable>& variables() const { return analysis_.variables; }
  bool is_optimized() const { return analysis_.is_optimized; }
  FunctionRole role() const { return analysis_.role; }
  bool has_this() const { return !analysis_.this_variables.empty(); }

  const std::optional<Value>& value_of(size_t variable);
  /// Returns the object that `this` points to, in a method or a lambda.
  std::optional<Value> self();
  /// Returns false in a prologue, where the debugger reads `this` from an uninitialised stack slot.
  bool has_stored_this();

  /// An empty `part` stands for the whole variable.
  Life life_of(size_t variable, AddressRange part);
  /// Checks a part of the object `self`. The frame must be in its constructor or destructor.
  Life life_of_member(const Value& self, const AddressRange& part);

 private:
  struct Analysis {
    bool is_known = false, is_optimized = false, is_traceable = false, is_in_prologue = false;
    bool has_aligned_variables = false;
    FunctionRole role = FunctionRole::ordinary;
    std::vector<Variable> variables;
    /// With link-time optimisation there may be several, some of them optimised out.
    std::vector<size_t> this_variables;
    /// The key is the variable's index (none for a member), and the offset and size of the part.
    std::map<std::tuple<std::optional<size_t>, Address, size_t>, Life> verdicts;
  };
  struct AnalysisByPoint : std::map<Frame::Point, Analysis> {};

  void analyze();
  Life life_of_argument(size_t index, const Value& value);
  bool has_lost_its_register(size_t index, const Value& value);
  Life life_of_local(const Variable& variable, const Value& value, const AddressRange& part);
  Life life_of_static(const Variable& variable, const Value& value);

  const Program& program_;
  Frame& frame_;
  Analysis& analysis_;
  std::map<size_t, std::optional<Value>>* values_ = nullptr;
};

/// Returns the address range of the variable itself. For a pointer or a reference, that is the
/// range of the pointer and not of its target.
AddressRange storage_of_variable(const Value& value);

}  // namespace tensorpeek
