// Hands a tensor to a script as the bytes of a .npy file, which state its dtype and shape.

#include <algorithm>

#include "formatter/base/allocation.h"
#include "formatter/base/table.h"
#include "formatter/files/npy.h"
#include "plugin/commands/command.h"
#include "plugin/commands/saving/exported.h"

namespace tensorpeek {

Result<void> Request::copy_as_npy(std::string_view line, const Allocate& allocate) const {
  const Command operand_only{.operands = Command::Operands::tensors};
  const Invocation call{session, program, TRY(operand_only.parse(line, session.options))};
  const Descriptor tensor = TRY(resolve_tensor(call, call.arguments.joined()));
  TRY(check_has_values(tensor));
  auto exported = ExportedElements::of(
      tensor, [](const DType& type) { return npy_header(type, {}).has_value(); });
  if (!exported) return fail("NumPy has no dtype that holds {}", tile_dtype(tensor).name);
  const DType& wide = exported->dtype();
  const std::string header = *npy_header(wide, tensor.layout.shape);

  const int64_t size = element_count({element_count(tensor.layout.shape), wide.block_bytes});
  std::byte* const start = has_room_for(size) ? allocate(header.size() + size) : nullptr;
  if (start == nullptr) {
    return fail("the debugger cannot allocate the {} that the array would take: add a subscript",
                byte_size(size));
  }
  std::byte* const elements = std::ranges::copy(std::as_bytes(std::span(header)), start).out;
  const auto report = TRY(walk(
      program, {&tensor}, {device_access(call.arguments), Walk::Order::runs},
      [&](const Chunk& chunk) -> Result<void> {
        std::ranges::copy(exported->bytes(chunk), elements + (chunk.indices[0] * wide.block_bytes));
        return {};
      }));
  if (report.unsynced) program.console().announce(unsynced_record(true).text() + '\n');
  return {};
}

}  // namespace tensorpeek
