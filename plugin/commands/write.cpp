#include "plugin/tensor/write.h"
#include "formatter/base/table.h"
#include "plugin/commands/command.h"
#include "plugin/expressions/files.h"

namespace tensorpeek {
namespace {

Result<Record> write_values(const Invocation& call) {
  const std::string line = call.arguments.joined();
  const auto operands = split_in_two(line, file_test(call.arguments));
  if (!operands)
    return fail("expected a tensor and its new value, as in 'tensor write x[0], 1.5', found '{}'",
                line);
  Evaluator evaluator(call.program, call.arguments, device_access(call.arguments));
  const Descriptor tensor = *TRY(evaluator.evaluate(operands->first, false)).tensor;
  const Descriptor value = TRY(evaluator.evaluate_value(operands->second));
  TRY(evaluator.check_flags_used());

  // Even a write that fails may have changed some elements.
  call.session.memory_revision += 1;
  TRY(write_elements(evaluator.context, tensor, value));
  const int64_t count = element_count(tensor.layout.shape);
  return Record().words("wrote ").add("elements", Datum(count).shown_as(counted(count, "element")));
}

}  // namespace

extern const Command write_command{"write",
                                   "T, VALUE",
                                   "Set elements of a tensor in the program's host memory.",
                                   "tensor write weights[0, :], 0",
                                   Command::Operands::tensors,
                                   write_values};

}  // namespace tensorpeek
