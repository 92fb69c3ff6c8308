#include "plugin/libraries/libtorch/calibration.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

#include "plugin/runtime/rtti.h"
#include "plugin/target/machine/arm.h"
#include "plugin/target/machine/processor.h"
#include "plugin/target/machine/registers.h"

namespace tensorpeek {
namespace {

/// Returns true if the fields have the known values of the undefined tensor. Only the right offset
/// can match them all.
bool is_undefined_geometry(const TorchGeometry& g) {
  const uint64_t lowest_key = g.keys & -g.keys;
  const bool two_adjacent_keys = lowest_key > 0xffff && g.keys == lowest_key * 3;
  return g.rank == 1 && g.sizes[0] == 0 && g.strides[0] == 1 && g.storage_offset == 0 &&
         g.numel == 0 && g.dtype >= 18 && g.dtype < 256 && two_adjacent_keys;
}

Result<TorchLayout> calibrate(const Program& program, Address undefined) {
  std::vector<TorchLayout> fits;
  // In this static object the reference counts are 0, and so are the three members before the
  // version counter. The first nonzero word after the vptr is therefore the fourth member.
  const auto words = TRY(program.read<std::array<uint64_t, 8>>(undefined));
  const auto version_word =
      std::find_if(words.begin() + 1, words.end(), [](uint64_t word) { return word != 0; });
  const int64_t first_member = 8 * (version_word - words.begin() - 3);
  for (int64_t offset = 40; offset <= 128 && (first_member == 16 || first_member == 24);
       offset += 8) {
    const auto geometry = program.read<TorchGeometry>(undefined + offset);
    if (!geometry || !is_undefined_geometry(*geometry)) continue;
    fits.push_back(
        {undefined, first_member, offset, std::countr_zero(geometry->keys), geometry->dtype});
  }
  if (fits.size() != 1) {
    return fail(
        "this libtorch lays out its tensors in a way that tensorpeek does not know: expected 1.13 "
        "or later; please report its version");
  }
  return fits.front();
}

struct Measured {
  std::optional<TorchLayout> tensor;
  std::optional<AutogradLayout> autograd;
};

/// Finds `opcode` in x86-64 code, drops the code up to its end, and returns the offset in the
/// operand `offset(%rdi)` that follows. `operation` is the reg field of the ModRM byte.
std::optional<int32_t> take_member_access(std::string_view& code, std::string_view opcode,
                                          uint8_t operation) {
  const size_t at = code.find(opcode);
  if (at == std::string_view::npos || at + opcode.size() + 5 > code.size()) return std::nullopt;
  code.remove_prefix(at + opcode.size());
  const auto mode = static_cast<uint8_t>(code[0]);
  constexpr uint8_t rdi_and_8_bits = 0x47;
  constexpr uint8_t rdi_and_32_bits = 0x87;
  if (mode == (rdi_and_8_bits | operation << 3)) return static_cast<int8_t>(code[1]);
  if (mode != (rdi_and_32_bits | operation << 3)) return std::nullopt;
  int32_t offset = 0;
  std::memcpy(&offset, &code[1], sizeof offset);
  return offset;
}

std::optional<AutogradLayout> x86_member_accesses(const Program& program, Address function) {
  const auto bytes = program.read<std::array<char, 32>>(function);
  if (!bytes) return std::nullopt;
  std::string_view code(bytes->data(), bytes->size());
  const auto flag = take_member_access(code, "\x0f\xb6", 0);     // movzbl offset(%rdi), %eax
  const auto grad_fn = take_member_access(code, "\x48\x83", 7);  // cmpq $0, offset(%rdi)
  if (!flag || !grad_fn) return std::nullopt;
  return AutogradLayout{*grad_fn, *flag};
}

/// Expects two loads through `this`: a byte, and then a pointer. A return may lie between them.
std::optional<AutogradLayout> arm_member_accesses(const Program& program, Address function) {
  constexpr Address self = Address{1} << 40;
  Registers registers;
  Registers at_branch;
  registers[arm::x0] = self;
  std::optional<int64_t> flag;
  for (const Instruction& one : arm::read_code(program, function, 12)) {
    if (const Address address = one.loads() ? registers.address_of(one.source) : 0) {
      const auto offset = static_cast<int64_t>(address - self);
      if (one.destination.bytes != (flag ? 8 : 1)) return std::nullopt;
      if (flag) return AutogradLayout{offset, *flag};
      flag = offset;
    }
    registers.execute(one, convention_of(program));
    if (one.flow == Instruction::Flow::branch) at_branch = registers;
    if (one.flow == Instruction::Flow::leaves_function) registers = std::exchange(at_branch, {});
  }
  return std::nullopt;
}

// No known object reveals the offsets of these two members, so they are taken from the machine code
// of `requires_grad()`, which computes `requires_grad_ || grad_fn_`.
std::optional<AutogradLayout> measure_autograd(const Program& program) {
  for (const Address vtable :
       program.symbols().find_symbol("_ZTVN5torch8autograd12AutogradMetaE", "")) {
    constexpr int64_t second_virtual_function = 24;
    const Address function = program.read<Address>(vtable + second_virtual_function).value_or(0);
    const auto found = processor_of(program) == Processor::arm64
                           ? arm_member_accesses(program, function)
                           : x86_member_accesses(program, function);
    if (found && found->grad_fn >= 16 && found->requires_grad > found->grad_fn) return found;
  }
  return std::nullopt;
}

}  // namespace

Result<TorchLayout> torch_layout(const Program& program) {
  auto& measured = program.until_exit().get<Measured>();
  if (measured.tensor) return *measured.tensor;
  // A copy relocation may move the singleton into the executable, and leave the library's all
  // zeros.
  for (const Address undefined :
       program.symbols().find_symbol("_ZN3c1019UndefinedTensorImpl10_singletonE", "")) {
    if (program.read<Address>(undefined).value_or(0) == 0) continue;
    // A core file omits read-only data such as class names, so the debugger needs the library.
    if (program.info().kind == ProcessInfo::Kind::core && !class_of_object(program, undefined))
      return fail(
          "the debugger has not found the libc10.so of this core: add it to its search path");
    measured.tensor = TRY(calibrate(program, undefined));
    return *measured.tensor;
  }
  return fail("libtorch is not initialised, or the debugger cannot find its symbols");
}

std::optional<AutogradLayout> autograd_layout(const Program& program) {
  auto& measured = program.until_exit().get<Measured>();
  if (!measured.autograd) measured.autograd = measure_autograd(program);
  return measured.autograd;
}

}  // namespace tensorpeek
