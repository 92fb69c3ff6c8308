#include "plugin/target/lifetime/scope.h"

#include <algorithm>

#include "plugin/target/lifetime/lookahead.h"
#include "plugin/target/lifetime/place.h"
#include "plugin/target/lifetime/unoptimized.h"
#include "plugin/target/machine/processor.h"
#include "plugin/target/object.h"

namespace tensorpeek {
namespace {

// Without the source file, a declaration is assumed to end within this many lines.
constexpr int longest_declaration = 10;

struct FrameValues
    : std::map<std::pair<Frame::Point, Address>, std::map<size_t, std::optional<Value>>> {};
struct Flows : std::map<const void*, ControlFlow> {};

struct Traces
    : std::map<std::tuple<const void*, Address, Address, HiddenArgument>, std::vector<Access>> {};

/// Returns nullopt if the debugger cannot disassemble the function.
std::optional<Construction> construction_in(const Program& program, Frame& frame, const Code& code,
                                            const HiddenArgument& hidden, bool is_optimized) {
  const ControlFlow& flow = program.until_library_change()
                                .get<Flows>()
                                .try_emplace(&code.instructions(), code)
                                .first->second;
  if (!flow.index_of(code.current_address())) return std::nullopt;
  const AddressRange stack = frame.stack();
  auto& accesses = program.until_resume().get<Traces>()[{&flow, stack.begin, stack.end, hidden}];
  if (accesses.empty()) accesses = trace_accesses(program, code, flow, stack, hidden);
  return Construction(program, code, flow, accesses, is_optimized);
}

std::vector<Address> aligned_bases_of(const Program& program, Frame& frame, const Code& code,
                                      bool is_optimized) {
  if (std::ranges::none_of(code.instructions(), may_align)) return {};
  const auto construction = construction_in(program, frame, code, {}, is_optimized);
  return construction ? construction->aligned_bases() : std::vector<Address>();
}

bool is_class(const Type& type) {
  return type.kind() == Type::Kind::array ? is_class(*type.target())
                                          : type.kind() == Type::Kind::record;
}

/// When an object is not kept in memory, GCC's debug information may still describe it as the zeros
/// that its constructor started from, even after it has been filled.
bool is_described_as_zeros(const Value& value) {
  return value.held && value.slot == 0 && is_class(*value.type) &&
         std::ranges::count(*value.held, std::byte{}) == std::ssize(*value.held);
}

int furthest_line_of(const Declaration& declaration, const std::vector<Declaration>& all) {
  int line = declaration.line + longest_declaration;
  for (const Declaration& other : all) {
    if (other.line > declaration.line) line = std::min(line, other.line - 1);
  }
  return line;
}

int last_line_of(const Scope::Variable& variable) {
  return variable.statement ? variable.statement->last_line : variable.furthest_line;
}

Local local_of(const Scope::Variable& variable, const Value& value, const AddressRange& part) {
  const AddressRange whole = storage_of_variable(value);
  return {{whole, part.size() > 0 ? part : whole},
          variable.declaration.name,
          variable.declaration.line,
          variable.statement,
          variable.furthest_line,
          value.slot == 0 && is_class(*value.type)};
}

/// Returns the range of the direct base or member that contains `part`, or else of the whole
/// object.
AddressRange member_around(const Value& object, const AddressRange& part) {
  for (const Field& field : object.type->fields()) {
    const AddressRange member{object.address + field.offset,
                              object.address + field.offset + field.type->size()};
    if (member.contains(part.begin) && part.end <= member.end) return member;
  }
  return {object.address, object.address + object.type->size()};
}

}  // namespace

AddressRange storage_of_variable(const Value& value) {
  if (value.slot != 0) return {value.slot, value.slot + (value.held ? value.type->size() : 8)};
  if (value.held || value.origin == Value::Origin::optimized_out) return {};
  return {value.address, value.address + std::max<int64_t>(value.type->size(), 1)};
}

Scope::Scope(const Program& program, Frame& frame)
    : program_(program),
      frame_(frame),
      analysis_(program.until_library_change().get<AnalysisByPoint>()[frame.point()]) {
  if (!analysis_.is_known) analyze();
}

void Scope::analyze() {
  const Frame::Build build = frame_.build();
  auto declarations = build.is_c_family ? frame_.declarations() : std::vector<Declaration>();
  const bool is_traceable = processor_of(program_) != Processor::other;
  Analysis analysis{.is_known = true, .is_traceable = is_traceable};
  if (declarations.empty()) {
    analysis_ = std::move(analysis);
    return;
  }
  const Code code(program_, frame_, declarations.back().file);
  for (Declaration& declaration : declarations) {
    if (declaration.file.empty()) declaration.file = code.file();
    if (declaration.name == "this" || declaration.name == "__this")
      analysis.this_variables.push_back(analysis.variables.size());
    Variable& variable = analysis.variables.emplace_back(declaration);
    if (declaration.kind != Declaration::Kind::argument)
      variable.statement = statement_of(declaration, build.binary);
    variable.furthest_line = furthest_line_of(declaration, declarations);
  }
  analysis.role = role_of(code.function().function);
  analysis.is_optimized =
      build.is_optimized || (is_traceable && !looks_unoptimized(program_, code));
  const Lookahead lookahead =
      is_traceable ? look_ahead(code) : Lookahead{code.current_line(), false};
  analysis.is_in_prologue =
      is_traceable && !build.is_optimized && is_in_prologue(program_, code, analysis.is_optimized);
  analysis.has_aligned_variables =
      processor_of(program_) == Processor::arm64 &&
      !aligned_bases_of(program_, frame_, code, analysis.is_optimized).empty();
  // GCC attributes some code in the middle of a function, such as that of a braced list, to the
  // line of the closing brace.
  const bool is_line_sure = !analysis.is_optimized && !lookahead.may_be_leaving &&
                            code.current_line() != code.location_of(build.end - 1).line;
  for (Variable& variable : analysis.variables) {
    const Declaration& declaration = variable.declaration;
    if (declaration.kind == Declaration::Kind::argument) {
      variable.needs_check = analysis.is_in_prologue || !is_line_sure ||
                             code.current_line() == code.location_of(code.entry()).line;
    } else if (declaration.line == 0) {
      // A variable has no line if it is compiler-generated, or is a structured binding in Clang.
      variable.needs_check =
          is_traceable && !declaration.name.empty() && !declaration.name.starts_with("__");
    } else {
      variable.needs_check = !is_line_sure || analysis.has_aligned_variables ||
                             lookahead.earliest_line <= last_line_of(variable);
    }
  }
  analysis_ = std::move(analysis);
}

const std::optional<Value>& Scope::value_of(size_t variable) {
  if (values_ == nullptr)
    values_ = &program_.until_resume().get<FrameValues>()[{frame_.point(), frame_.stack().end}];
  const auto found = values_->find(variable);
  return found != values_->end() ? found->second : (*values_)[variable] = frame_.value_of(variable);
}

std::optional<Value> Scope::self() {
  for (const size_t variable : analysis_.this_variables) {
    const std::optional<Value>& pointer = value_of(variable);
    if (!pointer || !pointer->type->target()) continue;
    if (const auto object = Object(program_, *pointer).dereference())
      return Value{program_.intern(object->value().type), object->value().address};
  }
  return std::nullopt;
}

Life Scope::life_of(size_t index, AddressRange part) {
  Variable& variable = analysis_.variables[index];
  if (!variable.needs_check || !value_of(index)) return Life::alive;
  const Value& value = *value_of(index);
  // The variable has lost a piece. A copy of its bytes, as a printer is given, does not show that.
  if (value.held && value.origin == Value::Origin::optimized_out) return Life::optimized_out;
  if (variable.declaration.kind == Declaration::Kind::argument) {
    const Life life = life_of_argument(index, value);
    variable.needs_check = life != Life::alive;
    return life;
  }
  const bool is_thread_local = variable.statement && variable.statement->is_thread_local;
  if (variable.declaration.kind == Declaration::Kind::static_local || is_thread_local)
    return life_of_static(variable, value);

  if (has_lost_its_register(index, value)) return Life::optimized_out;
  const AddressRange whole = storage_of_variable(value);
  if (part.size() == 0) part = whole;
  const std::tuple key(std::optional<size_t>(index), part.begin - whole.begin, part.size());
  if (!analysis_.verdicts.contains(key))
    analysis_.verdicts[key] = life_of_local(variable, value, part);
  if (analysis_.verdicts[key] != Life::alive) return analysis_.verdicts[key];
  if (is_described_as_zeros(value)) return Life::optimized_out;
  if (part.size() == whole.size()) variable.needs_check = false;
  return Life::alive;
}

Life Scope::life_of_argument(size_t index, const Value& value) {
  const AddressRange storage = storage_of_variable(value);
  if (analysis_.is_in_prologue && storage.size() > 0) return Life::not_constructed;
  if (!analysis_.is_traceable) return Life::alive;
  const Code code(program_, frame_, analysis_.variables[index].declaration.file);
  const bool is_in_own_frame =
      code.point().inline_depth == 0 && storage.size() > 0 && storage.begin < frame_.stack().end;
  if (code.point().is_caller && !(is_in_own_frame && analysis_.is_optimized)) return Life::alive;
  const auto construction = construction_in(program_, frame_, code, {}, analysis_.is_optimized);
  if (!construction) return Life::alive;
  if (const Life frame = construction->of_frame();
      frame != Life::alive && needs_whole_frame(frame_.place_of(index), processor_of(program_)))
    return frame;
  return is_in_own_frame ? construction->of_stored_argument(storage) : Life::alive;
}

bool Scope::has_lost_its_register(size_t index, const Value& value) {
  if (!analysis_.has_aligned_variables || value.held) return false;
  const auto offset = offset_from_spare_register(frame_.place_of(index));
  if (!offset) return false;
  const Code code(program_, frame_, analysis_.variables[index].declaration.file);
  const auto bases = aligned_bases_of(program_, frame_, code, analysis_.is_optimized);
  return std::ranges::count(bases, value.address - *offset) == 0;
}

Life Scope::life_of_local(const Variable& variable, const Value& value, const AddressRange& part) {
  const Code code(program_, frame_, variable.declaration.file);
  const int here = code.current_line();
  const bool is_on_own_lines =
      variable.statement && variable.statement->is_alone && here <= variable.statement->last_line;
  if (here != 0 &&
      (here < variable.declaration.line || (is_on_own_lines && !analysis_.is_optimized)))
    return Life::not_constructed;

  const Local local = local_of(variable, value, part);
  // A variable outside the frame is the function's result, whose address the caller passes.
  const Address start = local.bytes.whole.begin;
  const HiddenArgument result{frame_.stack().contains(start) ? 0 : start, true};
  if (const auto construction =
          analysis_.is_traceable
              ? construction_in(program_, frame_, code, result, analysis_.is_optimized)
              : std::nullopt)
    return construction->of_local(local, look_ahead(code).may_be_leaving);
  return here > last_line_of(variable) ? Life::alive : Life::not_constructed;
}

// An earlier call may have constructed a static variable, so the point in the code is not enough.
// Its guard variable decides. Without one, an unconstructed variable is recognised by being zeros.
Life Scope::life_of_static(const Variable& variable, const Value& value) {
  const Code code(program_, frame_, variable.declaration.file);
  const Local local = local_of(variable, value, {});
  const auto construction =
      analysis_.is_traceable ? construction_in(program_, frame_, code, {}, analysis_.is_optimized)
                             : std::nullopt;
  if (construction && !construction->has_code(local)) return Life::alive;
  if (const Address guard = construction ? construction->guard_of(local) : 0)
    return program_.read<uint8_t>(guard) == 0 ? Life::not_constructed : Life::alive;

  if (life_of_local(variable, value, {}) != Life::not_constructed) return Life::alive;
  const bool is_running = code.point().is_caller && code.current_line() >= local.line;
  return is_running || program_.is_all_zeros(local.bytes.whole) ? Life::not_constructed
                                                                : Life::alive;
}

bool Scope::has_stored_this() {
  return std::ranges::all_of(analysis_.this_variables,
                             [&](size_t self) { return life_of(self, {}) == Life::alive; });
}

Life Scope::life_of_member(const Value& self, const AddressRange& part) {
  const std::tuple key(std::optional<size_t>(), part.begin - self.address, part.size());
  if (const auto known = analysis_.verdicts.find(key); known != analysis_.verdicts.end())
    return known->second;
  const Code code(program_, frame_, "");
  const auto construction =
      analysis_.is_traceable
          ? construction_in(program_, frame_, code, {self.address}, analysis_.is_optimized)
          : std::nullopt;
  if (!construction)
    return analysis_.role == FunctionRole::constructor ? Life::possibly_skipped : Life::alive;
  return analysis_.verdicts[key] = construction->of_member(
             {member_around(self, part), part}, {self.address, self.address + self.type->size()});
}

}  // namespace tensorpeek
