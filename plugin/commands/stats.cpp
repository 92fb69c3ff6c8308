#include "plugin/commands/command.h"
#include "plugin/views/statistics.h"

namespace tensorpeek {
namespace {

Result<Record> stats(const Invocation& call) {
  const Descriptor tensor = TRY(resolve_tensor(call, call.arguments.joined()));
  const int precision = call.arguments.options.for_printing().precision;
  return TRY(compute_statistics(call.program, tensor, device_access(call.arguments), precision))
      .lines();
}

}  // namespace

extern const Command stats_command{
    "stats",
    "T",
    "Show a tensor's extremes, mean, deviation, counts of zeros, nan and inf, and histogram.",
    "tensor stats layer.weight --grad",
    Command::Operands::tensors,
    stats,
    {},
    {"precision"}};

}  // namespace tensorpeek
