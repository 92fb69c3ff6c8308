#include "plugin/target/machine/x86.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <initializer_list>
#include <utility>

#include "formatter/base/text.h"

namespace tensorpeek::x86 {
namespace {

using Flow = Instruction::Flow;
using Operation = Instruction::Operation;
using Words = std::initializer_list<std::string_view>;

constexpr int repeated_store_bytes = 1 << 20;  // `rep stos` fills an object of any size

bool is_any_of(std::string_view word, Words words) { return std::ranges::count(words, word) > 0; }

bool starts_with_any(std::string_view word, Words prefixes) {
  return std::ranges::any_of(prefixes, [&](auto prefix) { return word.starts_with(prefix); });
}

uint64_t number_in(std::string_view text) {
  const bool is_negative = text.starts_with('-');
  text.remove_prefix(is_negative ? 1 : 0);
  const bool is_hex = text.starts_with("0x");
  uint64_t number = 0;
  std::from_chars(text.begin() + (is_hex ? 2 : 0), text.end(), number, is_hex ? 16 : 10);
  return is_negative ? -number : number;
}

/// `name` is given without its `%`.
Operand register_named(std::string_view name) {
  constexpr auto stems =
      std::to_array<std::string_view>({"ax", "cx", "dx", "bx", "sp", "bp", "si", "di"});
  if (name.size() < 2) return {};
  if (name.substr(1).starts_with("mm")) return {.bytes = 16 << std::clamp(name[0] - 'x', 0, 2)};
  if (const uint64_t number = name[0] == 'r' ? number_in(name.substr(1)) : 0) {
    const size_t suffix = std::string_view("bwd").find(name.back());
    return {Operand::Kind::in_register, static_cast<Register>(number % 16), 0,
            suffix == std::string_view::npos ? 8 : 1 << suffix};
  }
  const bool is_wide = name[0] == 'r' || name[0] == 'e';
  const bool is_byte = name.back() == 'l' || name.back() == 'h';
  const std::string_view stem = name.substr(is_wide ? 1 : 0, name.size() - (is_byte ? 1 : 0));
  const auto* found =
      std::ranges::find_if(stems, [&](std::string_view known) { return known.starts_with(stem); });
  if (found == stems.end()) return {};
  const int narrow_bytes = is_byte ? 1 : 2;
  const int wide_bytes = name[0] == 'r' ? 8 : 4;
  return {Operand::Kind::in_register, static_cast<Register>(found - stems.begin()), 0,
          is_wide ? wide_bytes : narrow_bytes};
}

/// Parses an operand such as `$0x4`, `%rax`, `-0x10(%rbp)` or `0x8(%rbx,%rax,8)`.
Operand parse_operand(std::string_view text, Address next_instruction) {
  if (text.starts_with('$'))
    return {.kind = Operand::Kind::constant, .number = number_in(text.substr(1))};
  if (starts_with_any(text, {"%es:", "%ds:"})) text.remove_prefix(4);
  if (starts_with_any(text, {"%fs:", "%gs:"})) return {.kind = Operand::Kind::memory};
  if (text.starts_with('%')) return register_named(text.substr(1));

  Operand memory{.kind = Operand::Kind::memory, .number = number_in(text)};
  const size_t base = text.find("(%");
  memory.is_indexed = text.find(',') != std::string_view::npos;
  if (base == std::string_view::npos) return memory;
  const std::string_view name = text.substr(base + 2, text.find_first_of(",)") - base - 2);
  if (name == "rip") memory.number += next_instruction;
  memory.base = register_named(name).base;
  return memory;
}

Flow flow_of(std::string_view mnemonic) {
  if (mnemonic.starts_with("call")) return Flow::call;
  if (mnemonic.starts_with("jmp")) return Flow::jump;
  if (mnemonic.starts_with('j')) return Flow::branch;
  return starts_with_any(mnemonic, {"ret", "ud2", "hlt"}) ? Flow::leaves_function : Flow::next;
}

// LLDB writes a suffix for the size where GDB does not.
Operation operation_of(std::string_view mnemonic) {
  if (is_any_of(mnemonic, {"mov", "movq", "movl", "movabs", "movabsq"})) return Operation::move;
  if (mnemonic.ends_with('q')) mnemonic.remove_suffix(1);
  if (mnemonic == "lea") return Operation::load_address;
  if (mnemonic == "add") return Operation::add;
  if (mnemonic == "sub") return Operation::subtract;
  if (mnemonic == "and") return Operation::replace_bits;
  if (mnemonic == "push") return Operation::push;
  return mnemonic == "pop" ? Operation::pop : Operation::other;
}

bool writes_last_operand(std::string_view mnemonic, size_t operand_count) {
  if (operand_count == 1)
    return starts_with_any(mnemonic, {"set", "inc", "dec", "neg", "not", "pop", "fst", "fist"});
  return !starts_with_any(mnemonic, {"cmp", "test", "bt"});
}

int stored_bytes_of(std::string_view mnemonic, const Operand& source) {
  if (mnemonic.starts_with('v')) mnemonic.remove_prefix(1);
  if (is_any_of(mnemonic, {"movss", "movd", "extractps"})) return 4;
  if (starts_with_any(mnemonic, {"movsd", "movq", "movlp", "movhp"})) return 8;
  if (source.bytes > 0) return source.bytes;
  const size_t suffix = std::string_view("bwlq").find(mnemonic.back());
  return suffix == std::string_view::npos ? 1 : 1 << suffix;
}

bool releases_frame(const Instruction& one) {
  const bool is_from_rbp = one.source.base == rbp && !one.loads();
  return one.operation == Operation::pop ||
         (one.destination.is_register(rsp) && (one.operation == Operation::add || is_from_rbp));
}

std::string_view take_word(std::string_view& text) {
  const std::string_view word = text.substr(0, text.find_first_of(" \t"));
  text = trim(text.substr(word.size()));
  return word;
}

}  // namespace

Instruction parse(const AssemblyLine& line) {
  std::string_view text = line.text;
  text = trim(text.substr(0, text.find_first_of("#<")));
  std::string_view mnemonic = take_word(text);
  const bool is_repeated = mnemonic.starts_with("rep");
  while (starts_with_any(mnemonic, {"rep", "lock", "notrack", "bnd", "data16", "addr32", "cs"}))
    mnemonic = take_word(text);

  Instruction instruction{line.address, line.address + line.size, flow_of(mnemonic)};
  if (instruction.flow != Flow::next) {
    instruction.target = text.starts_with("0x") ? number_in(text) : 0;
    return instruction;
  }
  instruction.is_padding = starts_with_any(mnemonic, {"nop", "int3"}) || text == "%ax,%ax";
  instruction.releases_frame = mnemonic.starts_with("leave");
  if (text.empty() || instruction.is_padding) return instruction;
  const auto operands = split_unnested(text, ",");
  instruction.operation = operation_of(mnemonic);
  instruction.source = parse_operand(operands.front(), instruction.end);
  const Operand last = parse_operand(operands.back(), instruction.end);
  if (writes_last_operand(mnemonic, operands.size())) {
    instruction.destination = last;
  } else if (last.kind == Operand::Kind::memory) {
    instruction.source = last;
  }
  instruction.stored_bytes =
      is_repeated ? repeated_store_bytes : stored_bytes_of(mnemonic, instruction.source);
  if (instruction.source.kind == Operand::Kind::constant && last.kind == Operand::Kind::in_register)
    instruction.input = last.base;
  if (instruction.operation == Operation::replace_bits && instruction.input)

    instruction.mask = ~std::exchange(instruction.source.number, 0);
  instruction.releases_frame = releases_frame(instruction);
  return instruction;
}

}  // namespace tensorpeek::x86
