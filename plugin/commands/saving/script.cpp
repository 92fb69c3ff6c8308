// Hands a tensor to a script as the bytes of a .npy file, which state its dtype and shape.

#include <algorithm>

#include "formatter/base/allocation.h"
#include "formatter/base/table.h"
#include "formatter/files/npy.h"
#include "plugin/commands/command.h"
#include "plugin/tensor/walk.h"

namespace tensorpeek {
namespace {

/// A dtype that NumPy lacks is widened to one that holds every value.
Result<const DType*> numpy_dtype(const DType& own) {
  if (npy_header(own, {})) return &own;
  if (!own.fits_float32()) return fail("NumPy has no dtype that holds {}", own.name);
  return &dtype(own.kind == DType::Kind::complex ? "complex64" : "float32");
}

void copy_as_floats(const Numbers& numbers, std::byte* into) {
  if (const auto* reals = std::get_if<std::span<const float>>(&numbers)) {
    std::ranges::copy(std::as_bytes(*reals), into);
    return;
  }
  for (const Element& z : std::get<std::span<const Element>>(numbers)) {
    const std::array parts{static_cast<float>(z.real), static_cast<float>(z.imag)};
    into = std::ranges::copy(std::as_bytes(std::span(parts)), into).out;
  }
}

}  // namespace

Result<void> Request::copy_as_npy(std::string_view line, const Allocate& allocate) const {
  const Command operand_only{.operands = Command::Operands::tensors};
  const Invocation call{session, program, TRY(operand_only.parse(line, session.options))};
  const Descriptor tensor = TRY(resolve_tensor(call, call.arguments.joined()));
  TRY(check_has_values(tensor));
  const DType& own = tile_dtype(tensor);
  const DType& wide = *TRY(numpy_dtype(own));
  const std::string header = *npy_header(wide, tensor.layout.shape);

  const int64_t size = element_count({element_count(tensor.layout.shape), wide.block_bytes});
  std::byte* const start = has_room_for(size) ? allocate(header.size() + size) : nullptr;
  if (start == nullptr) {
    return fail("the debugger cannot allocate the {} that the array would take: add a subscript",
                byte_size(size));
  }
  std::byte* const elements = std::ranges::copy(std::as_bytes(std::span(header)), start).out;
  const auto report =
      TRY(walk(program, {&tensor}, {device_access(call.arguments), Walk::Order::runs},
               [&](const Chunk& chunk) -> Result<void> {
                 std::byte* const into = elements + (chunk.indices[0] * wide.block_bytes);
                 if (&wide == &own) {
                   std::ranges::copy(chunk.bytes(), into);
                 } else {
                   copy_as_floats(chunk.numbers(), into);
                 }
                 return {};
               }));
  if (report.unsynced) program.console().announce(unsynced_record(true).text() + '\n');
  return {};
}

}  // namespace tensorpeek
