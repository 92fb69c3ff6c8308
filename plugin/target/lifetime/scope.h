#pragma once

#include <map>

#include "plugin/target/lifetime/construction.h"
#include "plugin/target/lifetime/outlook.h"

namespace tensorpeek {

/// The variables of a frame. What holds whenever the program is at this point is worked out once.
class Scope {
 public:
  struct Variable {
    Declaration declaration;
    /// False once it is known to be alive, in all of its parts.
    bool is_in_doubt = true;
    std::optional<Statement> statement;
    int furthest_line = 0;
  };

  Scope(const Program& program, Frame& frame);

  /// Those of outer blocks come first.
  const std::vector<Variable>& variables() const { return facts_.variables; }
  bool is_optimized() const { return facts_.is_optimized; }
  FunctionRole role() const { return facts_.role; }
  bool has_self() const { return !facts_.selves.empty(); }

  const std::optional<Value>& value_of(size_t variable);
  /// What `this` points to, in a method or a lambda.
  std::optional<Value> self();
  /// False in a prologue, where the debugger's `this` is whatever was on the stack.
  bool has_stored_self();

  /// `part` is empty for all of the variable.
  Life life_of(size_t variable, AddressRange part);
  /// In a constructor or a destructor, for a part of `self`.
  Life life_of_member(const Value& self, const AddressRange& part);

 private:
  struct Facts {
    bool is_known = false, is_optimized = false, is_traceable = false;
    FunctionRole role = FunctionRole::ordinary;
    std::vector<Variable> variables;
    std::vector<size_t> selves;  // after link-time optimisation, one `this` may be optimised out
    /// By variable, then the offset and size of the part. Members have no variable.
    std::map<std::tuple<std::optional<size_t>, Address, size_t>, Life> verdicts;
  };
  struct FactsByPoint : std::map<Frame::Point, Facts> {};

  void learn();
  Life judge(const Variable& variable, const Value& value, const AddressRange& part);
  Life judge_static(const Variable& variable, const Value& value);

  const Program& program_;
  Frame& frame_;
  Facts& facts_;
  std::map<size_t, std::optional<Value>>* values_ = nullptr;
};

/// Where a variable itself is. For a pointer or a reference, that is not what it leads to.
AddressRange storage_of_variable(const Value& value);

}  // namespace tensorpeek
