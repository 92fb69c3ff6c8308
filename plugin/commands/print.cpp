#include "plugin/commands/command.h"
#include "plugin/views/display.h"

namespace tensorpeek {
namespace {

Result<Record> print(const Invocation& call) {
  const Term result = TRY(resolve(call, {call.arguments.joined()})).front();
  const Options& options = call.arguments.options;
  Record record = full_form(call.program, *result.tensor, options, device_access(call.arguments));
  if (!result.indices) return record;
  return record.line(
      "indices", full_form(call.program, *result.indices, options, device_access(call.arguments)));
}

}  // namespace

extern const Command print_command{
    "print",
    "T [--OPTION VALUE]...",
    "Print a tensor, a slice of one, or a buffer as one.",
    "tensor print batch[2][0, ::2] --precision 2",
    Command::Operands::tensors,
    print,
    {},
    {"linewidth", "precision", "threshold", "edgeitems", "sci_mode", "style", "stats"}};

}  // namespace tensorpeek
