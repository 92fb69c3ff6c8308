#include "plugin/lldb/unwinding.h"

#include <lldb/API/SBSymbol.h>
#include <lldb/API/SBThread.h>

#include <map>

#include "formatter/base/text.h"
#include "plugin/lldb/state.h"

namespace tensorpeek {
namespace {

/// The frame ends at this distance from a register. The name is empty for any other kind of rule.
struct UnwindRule {
  std::string base;
  int64_t distance = 0;
};

/// The keys are the offsets in the function from which each rule holds.
using UnwindTable = std::map<Address, UnwindRule>;

/// LLDB gives the table only as text, in rows such as `row[1]:    8: CFA=sp+4496 => x29=...`.
UnwindTable parse_unwind_table(std::string_view text) {
  const auto between = [](std::string_view whole, std::string_view before, std::string_view after) {
    const size_t start = whole.find(before);
    const auto rest = start == npos ? std::string_view() : whole.substr(start + before.size());
    return rest.substr(0, rest.find(after));
  };
  UnwindTable table;
  for (text = between(text, "\neh_frame UnwindPlan:", "\n\n"); text.find("\nrow[") != npos;) {
    text.remove_prefix(text.find("\nrow[") + 1);
    const auto offset = parse_integer(trim(between(text, ":", ":")));
    if (!offset) return {};
    const std::string_view rule = trim(between(text, "CFA=", "=>"));
    const size_t sign = std::min(rule.find('+'), rule.size());
    const auto distance = parse_integer(rule.substr(sign));
    table[*offset] =
        distance ? UnwindRule{std::string(trim(rule.substr(0, sign))), *distance} : UnwindRule{};
  }
  return table;
}

/// The last answer is cached.
const UnwindTable& unwind_table(const lldb::SBFrame& frame, Address function) {
  static std::pair<uint32_t, Address> known_for;
  static UnwindTable table;
  const std::pair now(frame.GetThread().GetProcess().GetUniqueID(), function);
  if (std::exchange(known_for, now) != now)
    table = parse_unwind_table(
        command_output(frame, fmt::format("target modules show-unwind -a {:#x}", function)));
  return table;
}

bool is_arm_frame(const lldb::SBFrame& frame) {
  const lldb::SBProcess process = frame.GetThread().GetProcess();
  return LldbMemory(process.GetTarget(), process).processor() == Processor::arm64;
}

}  // namespace

Address true_frame_end(lldb::SBFrame frame) {
  if (!is_arm_frame(frame)) return frame.GetCFA();
  const lldb::SBTarget target = frame.GetThread().GetProcess().GetTarget();
  const Address function = frame.GetSymbol().GetStartAddress().GetLoadAddress(target);
  if (function == LLDB_INVALID_ADDRESS) return frame.GetCFA();
  const UnwindTable& table = unwind_table(frame, function);
  const auto next = table.upper_bound(frame.GetPC() - function);
  if (next == table.begin()) return frame.GetCFA();
  const UnwindRule& rule = std::prev(next)->second;
  const Address base =
      rule.base.empty() ? 0 : frame.FindRegister(rule.base.c_str()).GetValueAsUnsigned();
  return base == 0 ? frame.GetCFA() : base + rule.distance;
}

bool is_unwound_wrongly(const lldb::SBFrame& frame) {
  if (!is_arm_frame(frame)) return false;
  const lldb::SBFrame innermost = frame.GetThread().GetFrameAtIndex(0);
  return true_frame_end(innermost) != innermost.GetCFA();
}

}  // namespace tensorpeek
