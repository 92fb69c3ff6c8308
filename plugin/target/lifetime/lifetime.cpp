#include "plugin/target/lifetime/lifetime.h"

#include <algorithm>

#include "formatter/base/text.h"
#include "plugin/target/heap/freed.h"
#include "plugin/target/lifetime/scope.h"

namespace tensorpeek {
namespace {

constexpr int max_method_frames = 8, max_initializer_frames = 100;

Result<void> to_result(Life life) {
  if (life == Life::not_constructed) return fail("not constructed yet");
  if (life == Life::destroyed) return fail("already destroyed");
  if (life == Life::optimized_out) return fail("optimized out");
  if (life == Life::possibly_skipped)
    return fail("may not be constructed: the function can get here without constructing it");
  return {};
}

/// Returns true if an object of `type` can have a `wanted` at this offset, or is one itself.
bool has_part(const Type& type, int64_t offset, const Type& wanted) {
  if (offset == 0 && type.name() == wanted.name()) return true;
  // An incomplete type could contain anything.
  if (type.size() == 0) return true;
  if (type.kind() == Type::Kind::array)
    return has_part(*type.target(), offset % std::max<int64_t>(type.target()->size(), 1), wanted);
  // An optional or a variant may store its object in an array of bytes.
  if (type.kind() != Type::Kind::record) return type.size() == 1;
  return std::ranges::any_of(type.fields(), [&](const Field& field) {
    const int64_t inside = offset - field.offset;
    return inside >= 0 && inside < std::max<int64_t>(field.type->size(), 1) &&
           has_part(*field.type, inside, wanted);
  });
}

/// Returns true if the value is the variable or a part of it, judging by their locations and types.
bool is_part_of(const Value& value, const Value& variable) {
  const AddressRange whole = storage_of_variable(variable);
  if (value.slot != 0 && whole.contains(value.slot)) return true;
  // Optimised code may keep the variable in registers, so the bytes are compared.
  if (value.held) {
    return variable.held && value.type->kind() == Type::Kind::record &&
           *value.held == *variable.held &&
           has_part(*variable.type, static_cast<int64_t>(value.address), *value.type);
  }
  return variable.slot == 0 && whole.contains(value.address) &&
         has_part(*variable.type, static_cast<int64_t>(value.address - whole.begin), *value.type);
}

/// Returns the value's address range. For a reference, that is the range of its referent.
AddressRange bytes_of(const Value& value) {
  if (value.held) return storage_of_variable(value);
  return {value.address, value.address + std::max<int64_t>(value.type->size(), 1)};
}

/// Returns the range inside the variable that holds the value, or that holds the reference to it.
AddressRange part_in(const Value& value, const Value& variable) {
  return storage_of_variable(variable).contains(value.slot) ? storage_of_variable(value)
                                                            : bytes_of(value);
}

/// Returns the name of another live variable at the value's address. An optimiser reuses one stack
/// slot for variables whose lifetimes do not overlap.
std::optional<std::string> other_owner(Scope& scope, const Value& value, size_t first_owner) {
  for (size_t i = 0; i < scope.variables().size() && scope.is_optimized() && !value.held; ++i) {
    const auto& other = scope.value_of(i);
    if (i != first_owner && other && is_part_of(value, *other) &&
        scope.life_of(i, {}) == Life::alive)
      return printable(scope.variables()[i].declaration.name);
  }
  return std::nullopt;
}

Result<void> check_named_variable(Scope& scope, const Value& value) {
  std::vector<size_t> named;  // more than one if an inner block shadows the name
  for (size_t i = 0; i < scope.variables().size(); ++i) {
    if (scope.variables()[i].declaration.name == value.variable) named.push_back(i);
  }
  if (std::ranges::none_of(named, [&](size_t i) { return scope.variables()[i].needs_check; }))
    return {};
  for (const size_t i : named) {
    const auto& variable = scope.value_of(i);
    if (variable && is_part_of(value, *variable))
      return to_result(scope.life_of(i, part_in(value, *variable)));
  }
  // The value was reached through the variable, which is a pointer or contains one.
  return to_result(scope.life_of(named.back(), {}));
}

/// GDB does not tell a printer the variable's name, so this finds the variable by its address.
Result<void> check_variable_at(Scope& scope, const Value& value) {
  const auto& variables = scope.variables();
  for (size_t i = 0; i < variables.size(); ++i) {
    if (!variables[i].needs_check) continue;
    const auto& variable = scope.value_of(i);
    if (!variable || !is_part_of(value, *variable)) continue;
    const Result<void> verdict = to_result(scope.life_of(i, part_in(value, *variable)));
    if (verdict) continue;
    const auto other = other_owner(scope, value, i);
    if (!other) return verdict;
    return fail("{0} is {1}, and the debugger cannot tell it from {2}: use 'tensor print {2}'",
                printable(variables[i].declaration.name), verdict.error().message, *other);
  }
  return {};
}

/// Checks a member of `this`. The callers are searched too, because a constructor or destructor may
/// have called the current method.
Result<void> check_members(const Program& program, std::unique_ptr<Frame> frame,
                           const AddressRange& part) {
  for (int depth = 0; frame && depth < max_method_frames; ++depth) {
    Scope scope(program, *frame);
    const auto self = scope.self();
    const bool is_inside = self && storage_of_variable(*self).contains(part.begin);
    if (!self || (depth == 0 && !is_inside)) break;
    if (is_inside && !scope.has_stored_this()) return to_result(Life::not_constructed);
    const bool has_members =
        scope.role() == FunctionRole::constructor || scope.role() == FunctionRole::destructor;
    if (is_inside && has_members) return to_result(scope.life_of_member(*self, part));
    frame = frame->caller();
  }
  return {};
}

/// Returns true if the address is below the stack pointer, in the frame of a function that has
/// returned. This applies only to the main thread, as other stacks may have live memory below them.
bool is_below_stack_pointer(const Program& program, Frame& frame, Address address) {
  constexpr Address usual_stack_bytes = 8 << 20;
  if (frame.point().is_caller) return false;
  const Address top = frame.stack_pointer();
  if (address >= top || top - address > usual_stack_bytes) return false;
  if (top - address <= red_zone) {
    const Code code(program, frame, "");
    if (std::ranges::count(code.instructions(), Instruction::Flow::call, &Instruction::flow) == 0)
      return false;
  }
  const auto region = program.memory().region_at(address);
  return region && region->file == "[stack]";
}

bool is_initializing_globals(const Program& program) {
  auto frame = program.frames().frame();
  for (int depth = 0; frame && depth < max_initializer_frames; ++depth, frame = frame->caller()) {
    const auto [function, file] = program.symbols().symbol_at(frame->point().pc);
    if (role_of(function) == FunctionRole::initializes_globals) return true;
    const bool is_loader = function == "_start" || file.starts_with("ld-") || file == "dyld";
    if (depth == 0 && is_loader) return true;
  }
  return false;
}

bool is_all_zeros(const Program& program, const Value& value) {
  if (!value.held) return program.is_all_zeros(bytes_of(value));
  return std::ranges::count(*value.held, std::byte{}) == std::ssize(*value.held);
}

/// Returns true for a function's static variable whose guard shows that it is not constructed.
bool has_unset_guard(const Program& program, const Symbol& variable) {
  if (variable.name.find(")::") == std::string::npos) return false;
  const auto guards = program.symbols().find_symbol("guard variable for " + variable.name, "");
  return guards.size() == 1 && program.read<uint8_t>(guards.front()) == 0;
}

/// A global variable is all zeros until its constructor has run.
Result<void> check_global(const Program& program, const Value& value) {
  if (value.type->kind() != Type::Kind::record || !is_all_zeros(program, value)) return {};
  if (program.info().kind != ProcessInfo::Kind::none) {
    const Symbol variable = value.held ? Symbol{} : program.symbols().symbol_at(value.address);
    if (has_unset_guard(program, variable)) return to_result(Life::not_constructed);
    if (variable.name.empty() || !is_initializing_globals(program)) return {};
  }
  return fail(
      "may not be constructed yet: it is all zeros, and the constructors of global variables have "
      "not all run");
}

}  // namespace

Result<void> check_alive(const Program& program, const Value& value) {
  if (value.origin != Value::Origin::program) return {};
  if (auto frame = program.frames().frame()) {
    Scope scope(program, *frame);
    TRY(value.variable.empty() ? check_variable_at(scope, value)
                               : check_named_variable(scope, value));
    if (!value.held && is_below_stack_pointer(program, *frame, value.address))
      return fail("already destroyed: it was a variable of a function that has returned");
    if (const AddressRange part = bytes_of(value); scope.has_this() && part.size() > 0)
      TRY(check_members(program, std::move(frame), part));
  }
  if (!value.held && is_freed(program, value.address))
    return fail("already destroyed: it is in memory that has been freed");
  return check_global(program, value);
}

}  // namespace tensorpeek
