#include "plugin/commands/command.h"
#include "plugin/tensor/sources/storage.h"

namespace tensorpeek {
namespace {

void add_storage(Record& record, const Descriptor& tensor, const Storage& storage) {
  const Layout& layout = tensor.layout;
  record.line("strides", layout.strides)
      .line("offset", layout.offset)
      .line("contiguous", layout.is_row_major());
  if (storage.is_in_program())
    record.line("address", fmt::format("{:#x}", storage.address_of(*tensor.dtype, layout.offset)));
  const int64_t bytes = tensor.byte_count();
  record.line("bytes", bytes == unlimited ? Datum("2^63 or more") : bytes);
  if (storage.size()) record.line("storage bytes", *storage.size());
}

Result<Record> info(const Invocation& call) {
  if (call.arguments.has_flag("sync"))
    return fail("--sync is for commands that read elements, and info reads none");
  const Descriptor tensor = TRY(resolve_tensor(call, call.arguments.joined()));
  Record record = header_record(tensor.header());
  record.line("library", tensor.library);
  const Storage* storage = tensor.source->storage();
  if (storage != nullptr && (storage->base() != 0 || !storage->is_in_program()))
    add_storage(record, tensor, *storage);
  record.append(tensor.details);
  // A reader gives the count itself where the library keeps one.
  if (tensor.details.empty() && tensor.no_values_reason.empty() && tensor.source->is_sparse()) {
    const auto stored = tensor.source->stored_elements({call.program, DeviceAccess::forbidden});
    if (!stored && stored.error().kind == Error::Kind::interrupted) return failure(stored.error());
    record.line("nnz", stored ? Datum(stored->entries.size()) : Datum(stored.error().message));
  }
  if (tensor.grad) {
    const auto grad = tensor.grad(call.program);
    record.line("grad", grad ? header_record(grad->header()) : Datum(grad.error().message));
  }
  if (!tensor.no_values_reason.empty()) record.line("no values", tensor.no_values_reason);
  return record;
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
