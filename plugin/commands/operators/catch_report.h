// Tells the user of the operator at which `tensor catch` has stopped.
#pragma once

#include "plugin/commands/command.h"
#include "plugin/operators/mailbox.h"

namespace tensorpeek {

Result<Record> report_record(const Invocation& call, const Report& report);

}  // namespace tensorpeek
