#include "plugin/operators/detour.h"

#include "plugin/operators/agent.h"
#include "plugin/operators/own_processor.h"

namespace tensorpeek {
namespace {

Address aligned_for_call(Address stack) { return stack / 16 * 16; }

/// A long run of zeros is taken for padding.
struct PaddedCode {
  std::array<uint8_t, 48> margin{};
  std::remove_const_t<decltype(own_processor::restoring_code)> code{};

  bool operator==(const PaddedCode&) const = default;
};

/// Puts the restoring code in the padding at the end of the C library's last page of code, and
/// returns its address. It returns 0 if there is no padding, or the debugger cannot tell where that
/// is. The kernel keeps the instruction cache up to date with what a debugger writes.
Address place_restoring_code(const Program& program) {
  // The dynamic loader has its own copies of many functions, but not of this one.
  const auto functions = program.symbols().find_symbol("gnu_get_libc_version", "libc.so");
  const auto region = functions.empty() ? std::nullopt : program.memory().region_at(functions[0]);
  if (!region) return 0;
  constexpr PaddedCode filled{.code = own_processor::restoring_code};
  const Address start = region->end - sizeof filled;
  const auto found = program.read<PaddedCode>(start);
  const bool is_placed =
      found == filled || (found == PaddedCode{} && write_value(program, start, filled));
  return is_placed ? start + offsetof(PaddedCode, code) : 0;
}

}  // namespace

Result<uint64_t> Detour::save(const Program& program, const char* name) {
  if (const auto value = program.control().read_register(name)) return saved_[name] = *value;
  return fail("expected a program for {}, found one with no register {}", own_processor::name,
              name);
}

Result<Detour> Detour::begin(const Program& program) {
  Detour detour;
  for (const char* name : own_processor::spare) TRY(detour.save(program, name));
  std::array<uint64_t, own_processor::copied.size()> copies{};
  for (size_t i = 0; i < copies.size(); ++i)
    copies[i] = TRY(detour.save(program, own_processor::copied[i]));
  // The function has not begun, so it has nothing in its red zone yet.
  detour.copies_ = TRY(detour.save(program, own_processor::stack_pointer)) - sizeof copies;
  TRY(write_value(program, detour.copies_, copies));
  detour.stack_ = aligned_for_call(detour.copies_);
  detour.way_back_ = place_restoring_code(program);
  return detour;
}

Result<Address> Detour::push(const Program& program, const std::string& text) {
  stack_ = aligned_for_call(stack_ - text.size() - 1);
  if (program.memory().write(stack_, std::as_bytes(std::span(text.c_str(), text.size() + 1))))
    return stack_;
  return fail("the thread's stack has no room at {:#x}", stack_);
}

Result<void> Detour::call(const Program& program, Address function, uint64_t first,
                          uint64_t second) const {
  Control& control = program.control();
  const Address return_address =
      way_back_ != 0 ? way_back_ : saved_.at(own_processor::program_counter);
  Address stack = stack_after_call();
  TRY(write_value(program, stack, copies_));
  if constexpr (!own_processor::link_register.empty()) {
    TRY(control.write_register(std::string(own_processor::link_register), return_address));
  } else {
    stack -= sizeof return_address;
    TRY(write_value(program, stack, return_address));
  }
  TRY(control.write_register(own_processor::arguments[0], first));
  TRY(control.write_register(own_processor::arguments[1], second));
  TRY(control.write_register(own_processor::stack_pointer, stack));
  return control.write_register(own_processor::program_counter, function);
}

bool Detour::has_returned(const Program& program) const {
  return program.control().read_register(own_processor::stack_pointer) ==
         (way_back_ != 0 ? saved_.at(own_processor::stack_pointer) : stack_after_call());
}

Result<uint64_t> Detour::returned_value(const Program& program) const {
  const char* name = way_back_ != 0 ? own_processor::spare[0] : own_processor::result;
  if (const auto value = program.control().read_register(name)) return *value;
  return fail("the debugger cannot read the register {}", name);
}

Result<void> Detour::end(const Program& program) const {
  for (const auto& [name, value] : saved_) TRY(program.control().write_register(name, value));
  return {};
}

}  // namespace tensorpeek
