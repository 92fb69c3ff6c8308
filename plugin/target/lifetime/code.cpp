#include "plugin/target/lifetime/code.h"

#include <algorithm>
#include <map>
#include <unordered_map>

namespace tensorpeek {
namespace {

struct KnownCode {
  std::unordered_map<Address, Instruction> instructions;
  /// The key is the entry address. A host may return a function's hot and cold parts separately.
  std::multimap<Address, std::vector<Instruction>> functions;
  std::unordered_map<Address, std::vector<InlineLevel>> levels;
  std::unordered_map<Address, FunctionRole> roles;
};

KnownCode& known(const Program& program) { return program.until_library_change().get<KnownCode>(); }

std::string_view file_name(std::string_view path) { return path.substr(path.rfind('/') + 1); }

}  // namespace

Code::Code(const Program& program, Frame& frame, std::string file)
    : program_(program),
      convention_(convention_of(program)),
      frame_(frame),
      point_(frame.point()),
      file_(std::move(file)) {
  const auto& levels = levels_at(current_address());
  if (point_.inline_depth >= levels.size()) return;
  function_ = levels[point_.inline_depth];
  entry_ = levels.front().start;
  if (file_.empty()) file_ = find_own_file();
}

// This prefers the file of an inlined call site, which is exact. For any other instruction, GDB may
// report a header.
std::string Code::find_own_file() const {
  const size_t depth = point_.inline_depth;
  std::string first_seen;
  for (const Instruction& instruction : instructions()) {
    const auto& levels = levels_at(instruction.address);
    if (!is_in_own_function(levels)) continue;
    if (depth + 1 < levels.size()) return levels[depth].file;
    if (first_seen.empty()) first_seen = levels[depth].file;
  }
  return first_seen;
}

bool Code::is_in_own_function(const std::vector<InlineLevel>& levels) const {
  return point_.inline_depth < levels.size() &&
         levels[point_.inline_depth].start == function_.start;
}

const Instruction* Code::at(Address address) const {
  auto& instructions = known(program_).instructions;
  if (!instructions.contains(address)) {
    for (const Instruction& one : decode_from(program_, frame_, address))
      instructions.try_emplace(one.address, one);
  }
  const auto found = instructions.find(address);
  return found == instructions.end() ? nullptr : &found->second;
}

const std::vector<Instruction>& Code::find_instructions() const {
  auto& functions = known(program_).functions;
  const auto [first, last] = functions.equal_range(entry_);
  for (auto part = first; part != last; ++part) {
    const auto found =
        std::ranges::upper_bound(part->second, current_address(), {}, &Instruction::end);
    if (found != part->second.end() && found->address <= current_address()) return part->second;
  }
  std::vector<Instruction> all = decode(program_, frame_.disassemble_function());
  std::ranges::sort(all, {}, &Instruction::address);
  return functions.emplace(entry_, std::move(all))->second;
}

const std::vector<InlineLevel>& Code::levels_at(Address address) const {
  auto& levels = known(program_).levels;
  const auto found = levels.find(address);
  return found != levels.end() ? found->second : levels[address] = frame_.levels_at(address);
}

SourceLocation Code::location_of(Address address) const {
  const auto& levels = levels_at(address);
  const size_t depth = point_.inline_depth;
  if (!is_in_own_function(levels)) return {};
  // In optimised code, GDB may report a line in a header although the instruction is not inlined.
  const int line = file_name(levels[depth].file) == file_name(file_) ? levels[depth].line : 0;
  if (depth + 1 == levels.size()) return {line};
  return {line, levels[depth + 1].start};
}

FunctionRole Code::role_at(const Instruction& instruction) const {
  if (location_of(instruction.address).inlined_call == 0) return role_of_callee(instruction);
  return role_of(levels_at(instruction.address)[point_.inline_depth + 1].function);
}

FunctionRole Code::role_of_callee(const Instruction& call) const {
  if (call.flow != Instruction::Flow::call || call.target == 0) return FunctionRole::ordinary;
  const auto [role, is_new] = known(program_).roles.try_emplace(call.target);
  if (is_new) role->second = role_of(program_.symbols().symbol_at(call.target).name);
  return role->second;
}

}  // namespace tensorpeek
