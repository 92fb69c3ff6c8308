#include "plugin/commands/command.h"
#include "plugin/views/display.h"

namespace tensorpeek {
namespace {

Result<Record> print(const Invocation& call) {
  const Descriptor tensor = TRY(resolve_tensor(call, call.arguments.joined()));
  return full_form(call.program, tensor, call.arguments.options, device_access(call.arguments));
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
