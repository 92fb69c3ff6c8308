// The groups and the names of fields are those of the A64 encoding index in Arm's manual.

#include "plugin/target/machine/arm.h"

#include <algorithm>
#include <array>
#include <bit>

namespace tensorpeek::arm {
namespace {

using Flow = Instruction::Flow;
using Operation = Instruction::Operation;

struct Word {
  uint32_t bits;

  bool matches(uint32_t mask, uint32_t value) const { return (bits & mask) == value; }
  bool has(int bit) const { return field(bit, 1) != 0; }
  uint32_t field(int lowest, int count) const { return bits >> lowest & ((1U << count) - 1); }
  uint64_t signed_field(int lowest, int count) const {
    return field(lowest, count) - (has(lowest + count - 1) ? uint64_t{1} << count : 0);
  }

  Register rd() const { return field(0, 5); }  // which a load or a store calls Rt
  Register rn() const { return field(5, 5); }
  Register rm() const { return field(16, 5); }
  int width() const { return has(31) ? 8 : 4; }
};

Operand constant(uint64_t number) { return {.kind = Operand::Kind::constant, .number = number}; }
Operand memory_at(std::optional<Register> base, uint64_t offset) {
  return {Operand::Kind::memory, base, offset};
}
Operand general_or_sp(Register number, int bytes) {
  return {Operand::Kind::in_register, number, 0, bytes};
}
/// In most places, the number of the stack pointer stands for zero.
Operand general(Register number, int bytes) {
  return number == sp ? constant(0) : general_or_sp(number, bytes);
}
Operand vector(Register number, int bytes) { return general_or_sp(v0 + number, bytes); }

/// Expands the immediate of a logical instruction, which is a rotated run of ones, repeated.
uint64_t bit_pattern(Word word) {
  const uint32_t ones = word.field(10, 6);
  const uint32_t period = std::max(std::bit_floor(word.field(22, 1) << 6 | (~ones & 63)), 2U);
  uint64_t pattern = (uint64_t{2} << (ones % period)) - 1;
  for (uint32_t done = period; done < 64; done *= 2) pattern |= pattern << done;
  return std::rotr(pattern, static_cast<int>(word.field(16, 6)));
}

void set_constant(Instruction& out, Word word, uint64_t number) {
  out.operation = Operation::move;
  out.source = constant(word.has(31) ? number : static_cast<uint32_t>(number));
  out.destination.bytes = 8;
}

void decode_logical_immediate(Instruction& out, Word word) {
  const uint32_t opcode = word.field(29, 2);  // and, orr, eor, ands
  if (opcode != 3) out.destination = general_or_sp(word.rd(), word.width());
  if (opcode == 1 && word.rn() == sp) {
    set_constant(out, word, bit_pattern(word));
  } else if (opcode <= 1 && word.rn() != sp) {
    out.operation = Operation::replace_bits;
    out.input = word.rn();
    out.mask = opcode == 0 ? ~bit_pattern(word) : bit_pattern(word);
    out.source = constant(opcode == 0 ? 0 : out.mask);
  }
}

/// Two forms of ubfm are lsr and lsl.
void decode_shift(Instruction& out, Word word) {
  const uint32_t rotation = word.field(16, 6);
  const uint32_t top_bit = word.field(10, 6);
  if (top_bit != 63 && top_bit + 1 != rotation) return;
  out.operation = top_bit == 63 ? Operation::shift_right : Operation::shift_left;
  out.input = word.rn();
  out.mask = top_bit == 63 ? rotation : 64 - rotation;
}

void decode_immediate(Instruction& out, Word word) {
  out.destination = general(word.rd(), word.width());
  out.source = general(word.rn(), word.width());
  if (word.matches(0x1f000000, 0x10000000)) {  // adr, adrp
    const uint64_t offset = word.signed_field(5, 19) << 2 | word.field(29, 2);
    out.operation = Operation::load_address;
    out.source =
        memory_at({}, word.has(31) ? ((out.address >> 12) + offset) << 12 : out.address + offset);
    out.destination.bytes = 8;
  } else if (word.matches(0xbf800000, 0x91000000)) {  // add, sub
    const uint64_t amount = word.field(10, 12) << (word.has(22) ? 12 : 0);
    out.operation = Operation::load_address;
    out.source = memory_at(word.rn(), word.has(30) ? -amount : amount);
    out.destination = general_or_sp(word.rd(), 8);
  } else if (word.matches(0x1f800000, 0x12000000)) {
    decode_logical_immediate(out, word);
  } else if (word.matches(0xffc00000, 0xd3400000) && word.rn() != sp) {
    decode_shift(out, word);
  } else if (word.matches(0x1f800000, 0x12800000)) {  // movn, movz, movk
    const uint32_t shift = 16 * word.field(21, 2);
    const uint64_t number = uint64_t{word.field(5, 16)} << shift;
    set_constant(out, word, word.has(30) ? number : ~number);
    if (!word.has(29)) return;
    out.operation = Operation::replace_bits;
    out.input = out.destination.base;
    out.mask = uint64_t{0xffff} << shift;
  }
}

void decode_registers(Instruction& out, Word word) {
  if (word.matches(0x1fe00000, 0x1a400000)) return;  // ccmp
  out.destination = general(word.rd(), word.width());
  out.source = general(word.rn(), word.width());
  const bool is_extended = word.matches(0xbfe00000, 0x8b200000);
  if (is_extended) out.destination = general_or_sp(word.rd(), 8);
  if (word.matches(0x7fe0ffe0, 0x2a0003e0)) {  // mov
    out.operation = Operation::move;
    out.source = general(word.rm(), word.width());
  } else if (is_extended ? word.matches(0x7c00, 0x6000)
                         : word.matches(0xbf20fc00, 0x8b000000) && word.rn() != sp) {
    // This is an add or a sub that neither shifts nor narrows its operand.
    out.operation = word.has(30) ? Operation::subtract : Operation::add;
    out.input = word.rn();
    out.source = general(word.rm(), 8);
  }
}

void decode_floating_point(Instruction& out, Word word) {
  if (word.matches(0x5f203c00, 0x1e202000) || word.matches(0x5f200c00, 0x1e200400))
    return;  // fcmp, fccmp
  out.destination = vector(word.rd(), 16);
  out.source = vector(word.rn(), 16);
  // These have an immediate in place of a source: fmov, and movi with its kin.
  if (word.matches(0x5f201c00, 0x1e201000) || word.matches(0x9ff80400, 0x0f000400)) out.source = {};
  if (word.matches(0xbfe0ec00, 0x0e002c00)) out.destination = general(word.rd(), 4);  // umov, smov
  if (word.matches(0xbfe0ec00, 0x0e000c00)) out.source = general(word.rn(), 4);       // dup, ins
  if (!word.matches(0x5f20fc00, 0x1e200000) && !word.matches(0x5f200000, 0x1e000000)) return;

  // The rest convert or move between the two kinds of register.
  const uint32_t opcode = word.field(16, 3);
  const bool is_to_vector = opcode == 2 || opcode == 3 || opcode == 7;
  out.destination = (is_to_vector ? vector : general)(word.rd(), word.width());
  out.source = (is_to_vector ? general : vector)(word.rn(), word.width());
  if (opcode >= 6 && !word.has(19)) out.operation = Operation::move;
}

void decode_control(Instruction& out, Word word) {
  const auto go = [&](Flow flow, uint64_t words) {
    out.flow = flow;
    out.target = out.address + (words * instruction_bytes);
  };
  if (word.matches(0x7c000000, 0x14000000)) {  // b, bl
    go(word.has(31) ? Flow::call : Flow::jump, word.signed_field(0, 26));
  } else if (word.matches(0x7c000000, 0x34000000)) {  // cbz, cbnz, tbz, tbnz
    go(Flow::branch, word.signed_field(5, word.has(25) ? 14 : 19));
  } else if (word.matches(0xff000000, 0x54000000)) {  // b.cond
    go(Flow::branch, word.signed_field(5, 19));
  } else if (word.matches(0xfec00000, 0xd6000000)) {  // br, blr, and those that authenticate
    out.flow = word.has(21) ? Flow::call : Flow::jump;
  } else if (word.matches(0xfe000000, 0xd6000000) || word.matches(0xffe00000, 0xd4200000)) {
    out.flow = Flow::leaves_function;                 // ret, brk
  } else if (word.matches(0xfff00000, 0xd5300000)) {  // mrs
    out.destination = general(word.rd(), 8);
  }
  out.is_padding = word.bits == 0xd503201f;
}

Operand data_register(Word word, Register number, int bytes) {
  return (word.has(26) ? vector : general)(number, bytes);
}

void set_transfer(Instruction& out, Word word, bool is_load, int bytes, const Operand& memory) {
  out.operation = Operation::move;
  (is_load ? out.destination : out.source) = data_register(word, word.rd(), bytes);
  (is_load ? out.source : out.destination) = memory;
  out.stored_bytes = bytes;
}

/// The mode is 1 if the base register is advanced after the access, and 3 if before.
Operand advancing(Instruction& out, Word word, uint32_t mode, uint64_t offset) {
  if (mode % 2 == 1) out.base_step = offset;
  return memory_at(word.rn(), mode == 1 ? 0 : offset);
}

void decode_pair(Instruction& out, Word word) {
  const int bytes = 4 << (word.has(26) ? word.field(30, 2) : word.field(31, 1));
  set_transfer(out, word, word.has(22), bytes,
               advancing(out, word, word.field(23, 2), word.signed_field(15, 7) * bytes));
  out.second = data_register(word, word.field(10, 5), bytes).base;
  out.stored_bytes *= 2;
}

void decode_single(Instruction& out, Word word) {
  const bool is_vector = word.has(26);
  const int bytes = is_vector && word.has(23) ? 16 : 1 << word.field(30, 2);
  const bool is_load = word.has(22) || (!is_vector && word.has(23));
  const uint32_t mode = word.field(10, 2);
  Operand memory = memory_at(word.rn(), 0);
  if (word.matches(0x21000000, 0x21000000)) {
    memory.number = uint64_t{word.field(10, 12)} * bytes;
  } else if (!word.has(21)) {
    memory = advancing(out, word, mode, word.signed_field(12, 9));
  } else if (mode == 0) {  // Of the atomic instructions, only ldapr does not store.
    set_transfer(out, word, word.field(12, 4) == 12, bytes, memory);
    if (out.stores()) out.source = general(word.rm(), bytes);
    return;
  } else {
    memory.is_indexed = true;
  }
  const bool is_prefetch = !is_vector && bytes == 8 && word.field(22, 2) == 2;
  if (!is_prefetch) set_transfer(out, word, is_load, bytes, memory);
}

/// Decodes ld1 to ld4 and st1 to st4, of whole registers or of one lane of each.
void decode_structures(Instruction& out, Word word) {
  constexpr std::array register_counts{4, 4, 4, 4, 3, 3, 3, 1, 2, 2, 2, 2, 1, 1, 1, 1};
  uint32_t bytes = register_counts[word.field(12, 4)] * (word.has(30) ? 16 : 8);
  if (word.has(24)) {
    const std::array scales{0U, 1U, 2 + word.field(10, 1), word.field(10, 2)};
    bytes = ((word.field(13, 1) << 1 | word.field(21, 1)) + 1) << scales[word.field(14, 2)];
  }
  set_transfer(out, word, word.has(22), static_cast<int>(bytes), memory_at(word.rn(), 0));
  out.operation = Operation::other;
  if (word.has(23) && word.rm() == sp) out.base_step = bytes;
}

void decode_memory(Instruction& out, Word word) {
  if (word.matches(0x3a000000, 0x28000000)) {
    decode_pair(out, word);
  } else if (word.matches(0x3a000000, 0x38000000) || word.matches(0x3f200c00, 0x19000000)) {
    decode_single(out, word);
  } else if (word.matches(0xbe000000, 0x0c000000)) {
    decode_structures(out, word);
  } else if (word.matches(0x3b000000, 0x18000000)) {  // a load of a literal
    set_transfer(out, word, true, 4 << word.field(30, 2),
                 memory_at({}, out.address + (word.signed_field(5, 19) * instruction_bytes)));
  } else if (word.matches(0x3f000000, 0x08000000)) {  // exclusive and ordered ones, and cas
    const bool is_swap = word.has(23) && word.has(21);
    set_transfer(out, word, word.has(22) && !is_swap, 1 << word.field(30, 2),
                 memory_at(word.rn(), 0));
  }
}

/// The length of an SVE vector is not known, so a store counts as one to anywhere in its array.
void decode_scalable(Instruction& out, Word word) {
  if (word.matches(0xffa0f800, 0x04205000))
    out.destination = general_or_sp(word.rd(), 8);  // addvl, addpl
  if (word.field(29, 3) != 7) return;
  out.destination = memory_at(word.rn(), 0);
  out.destination.is_indexed = true;
  out.stored_bytes = 16;
}

bool releases_frame(const Instruction& one) {
  const auto is_positive = [](uint64_t number) { return static_cast<int64_t>(number) > 0; };
  if (one.loads())
    return one.source.base == sp && (one.destination.base == fp || is_positive(one.base_step));
  return one.destination.is_register(sp) &&
         (one.operation == Operation::add || one.source.base == fp ||
          is_positive(one.source.number));
}

}  // namespace

Instruction decode_word(Address address, uint32_t bits) {
  const Word word{bits};
  Instruction out{address, address + instruction_bytes};
  if (word.matches(0x1c000000, 0x10000000)) decode_immediate(out, word);
  if (word.matches(0x1c000000, 0x14000000)) decode_control(out, word);
  if (word.matches(0x0a000000, 0x08000000)) decode_memory(out, word);
  if (word.matches(0x0e000000, 0x0a000000)) decode_registers(out, word);
  if (word.matches(0x0e000000, 0x0e000000)) decode_floating_point(out, word);
  if (word.matches(0x1e000000, 0x04000000)) decode_scalable(out, word);
  if (word.matches(0xffff0000, 0)) out.flow = Flow::leaves_function;  // udf
  out.is_padding = out.is_padding || bits == 0;
  if (out.destination.kind == Operand::Kind::constant) out.destination = {};
  out.releases_frame = releases_frame(out);
  return out;
}

std::vector<Instruction> read_code(const Program& program, Address address, size_t count) {
  std::vector<uint32_t> words(count);
  // The debugger hides its breakpoints, which a direct read would see.
  if (!program.memory().read(address, std::as_writable_bytes(std::span(words)))) return {};
  std::vector<Instruction> code;
  code.reserve(count);
  for (const uint32_t bits : words)
    code.push_back(decode_word(address + (code.size() * instruction_bytes), bits));
  return code;
}

}  // namespace tensorpeek::arm
