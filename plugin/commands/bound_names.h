// Lets an expression be evaluated with names that do not depend on the selected frame.
#pragma once

#include <map>

#include "plugin/commands/session.h"

namespace tensorpeek {

/// Maps each text that the debugger would be asked to evaluate to its value.
using Bindings = std::map<std::string, Value>;

/// Stands between the core and a debugger, and answers from the bindings where it can.
class BoundNames : public Frames {
 public:
  /// What to do about a name that has no binding.
  enum class Unknown : uint8_t { bind, refuse };

  BoundNames(const Program& program, Bindings& bindings, Unknown unknown)
      : frames_(program.frames()),
        bindings_(bindings),
        unknown_(unknown),
        jobs_{program.memory(), program.symbols(), *this, program.control(), program.console()} {}

  /// The result must not outlive this object.
  Program program(Session& session) const { return session.program(jobs_); }

  std::unique_ptr<Frame> frame() override { return frames_.frame(); }
  std::vector<std::string> files_on_stack() override { return frames_.files_on_stack(); }
  Result<Value> evaluate(const std::string& expression, bool may_call) override {
    if (const auto bound = bindings_.find(expression); bound != bindings_.end())
      return bound->second;
    if (unknown_ == Unknown::refuse) return fail("it was not known when the names were bound");
    return bindings_[expression] = TRY(frames_.evaluate(expression, may_call));
  }

 private:
  Frames& frames_;
  Bindings& bindings_;
  Unknown unknown_;
  Debugger jobs_;
};

}  // namespace tensorpeek
