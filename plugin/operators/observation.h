// What `tensor catch` and `tensor trace` have been asked to do, and the hooks that carry it into
// each run of the program.
#pragma once

#include "formatter/base/record.h"
#include "plugin/operators/agent.h"

namespace tensorpeek {

/// This belongs to the session, so it holds for later runs too.
struct Observation {
  AgentSettings settings;
  uint32_t traces_started = 0;
  /// A trace is of one run, so it ends when another begins.
  bool has_trace_begun = false;
  /// These are the agent's counts when they were last seen, which outlive its process.
  AgentCounts counts;
};

inline Observation& observation_of(const Program& program) {
  return program.session_state().get<Observation>();
}

/// Puts new settings in force, at once or from the program's next operator.
Result<void> change_observation(const Program& program, const AgentSettings& settings);

/// Says what would be missed if observing began now, as a line to end a reply with. It may be
/// empty.
Record caveat_on_starting(const Program& program);

/// A host calls this when it may have a new process, so that the agent is loaded into that too.
void resume_observation(const Program& program);

/// Returns the libraries that the agent observes in this process.
std::vector<std::string_view> libraries_observed(const Program& program);

AgentCounts latest_counts(const Program& program);

/// Handles each hook but the agent's own.
Result<void> on_library_hook(const Program& program, std::string_view symbol);

}  // namespace tensorpeek
