#pragma once

#include "plugin/commands/command.h"

namespace tensorpeek {

/// Compares the two trace files of these names, for `tensor trace diff`. It reads `--rtol`.
Result<Record> diff_traces(const Invocation& call, std::string_view first, std::string_view second);

}  // namespace tensorpeek
