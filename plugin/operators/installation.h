// Loads the agent into the program, and has it observe one library.
#pragma once

#include "plugin/operators/agent.h"
#include "plugin/operators/detour.h"

namespace tensorpeek {

/// This is done by a thread that has reached the library's hook, with a hit of it for each step.
class Installation {
 public:
  Installation(const ObservedLibrary& library, const Detour& detour)
      : library(&library), detour(detour) {}

  /// Returns true when the library is observed. The detour is still to be ended, as after an error.
  Result<bool> advance(const Program& program, const AgentSettings& settings);

  const ObservedLibrary* library;
  Detour detour;

 private:
  enum class Step : uint8_t { none, loading, explaining, observing };

  Result<bool> call(const Program& program, Step step, const char* symbol, uint64_t first = 0,
                    uint64_t second = 0);

  Step step_ = Step::none;
};

}  // namespace tensorpeek
