// Reads and answers what the agent has stopped for. All of it is in the program's memory, so it
// holds for exactly as long as the agent waits, and in a core file made then.
#pragma once

#include "plugin/operators/agent.h"

namespace tensorpeek {

struct PendingQuestion {
  Question question = Question::none;
  Address subject = 0;
};

PendingQuestion pending_question(const Program& program);

/// Tells the agent whether a return address is in the user's own code, and on which line.
Result<void> answer_call_site(const Program& program, Address call_site);

Result<Descriptor> read_reported(const Program& program, const Report& report,
                                 const ReportedTensor& reported);

/// Returns `in0`, `out1` and so on. It returns nothing for another name, or unless the program has
/// stopped at an operator.
std::optional<Result<Descriptor>> operator_tensor(const Program& program, std::string_view name);

}  // namespace tensorpeek
