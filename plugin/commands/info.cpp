#include "plugin/commands/command.h"
#include "plugin/expressions/operand.h"

namespace tensorpeek {
namespace {

Result<std::string> info(const Invocation& call) {
  if (call.arguments.has_flag("sync"))
    return fail("--sync is for commands that read elements, and info reads none");
  const Descriptor tensor = TRY(resolve_tensor(call, call.arguments.joined()));
  const Layout& layout = tensor.layout;
  std::string text = tensor.header().line();
  const auto line = [&](std::string_view name, const auto& value) {
    text += fmt::format("\n{}: {}", name, value);
  };

  line("library", tensor.library);
  if (tensor.data != 0 || tensor.held) {
    line("strides", bracketed(layout.strides));
    line("offset", layout.offset);
    line("contiguous", layout.is_row_major() ? "yes" : "no");
    if (!tensor.held) line("address", fmt::format("{:#x}", tensor.address_of(layout.offset)));
    const int64_t bytes = element_count(
        {element_count(layout.shape) / tensor.dtype->block_size, tensor.dtype->block_bytes});
    line("bytes", bytes == unlimited ? "2^63 or more" : std::to_string(bytes));
    if (tensor.storage_bytes) line("storage bytes", *tensor.storage_bytes);
  }
  if (tensor.conjugated) line("lazily conjugated", "yes");
  if (tensor.negated) line("lazily negated", "yes");
  if (tensor.zeroed) line("lazily zero", "yes");
  for (const auto& [name, value] : tensor.details) line(name, value);
  if (tensor.grad) {
    const auto grad = tensor.grad(call.program);
    line("grad", grad ? grad->header().line() : grad.error().message);
  }
  if (!tensor.no_values_reason.empty()) line("no values", tensor.no_values_reason);
  return text;
}

}  // namespace

extern const Command info_command{
    "info",
    "T",
    "Show a tensor's library, strides, address, size and autograd state.",
    "tensor info layer.weight",
    Command::Operands::tensors,
    info};

}  // namespace tensorpeek
