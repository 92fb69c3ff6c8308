#include "plugin/agent/operation.h"

#include <cstring>

#include "plugin/agent/debugger.h"
#include "plugin/agent/held.h"
#include "plugin/agent/trace_file.h"

namespace tensorpeek::agent {
namespace {

std::vector<ReportedTensor> reported(const std::vector<Operand>& operands) {
  std::vector<ReportedTensor> tensors;
  for (const Operand& operand : operands) {
    ReportedTensor& tensor = tensors.emplace_back(
        ReportedTensor{Items<char>(operand.role), Items<char>(operand.dtype_name),
                       Items<int64_t>(operand.layout.shape), Items<int64_t>(operand.layout.strides),
                       operand.layout.offset, operand.is_written});
    if (operand.copy) {
      tensor.copy = reinterpret_cast<uint64_t>(operand.data);
    } else if (!operand.is_written) {
      tensor.object = reinterpret_cast<uint64_t>(operand.object);
    }
  }
  return tensors;
}

void send(const Operation& operation, const Location& location, Report report) {
  const std::vector inputs = reported(operation.inputs);
  const std::vector outputs = reported(operation.outputs);
  report.library = Items<char>(operation.library);
  report.name = Items<char>(operation.name);
  report.node = Items<char>(operation.node);
  report.inner = Items<char>(operation.inner);
  report.inputs = Items<ReportedTensor>(inputs);
  report.outputs = Items<ReportedTensor>(outputs);
  report.file = Items<char>(location.file);
  report.function = Items<char>(location.function);
  report.line = location.line;
  report.return_address = location.return_address;
  ask(Question::report, &report);
}

}  // namespace

std::optional<SpecialValues> Operand::special_values() const {
  if (held_before) return held_before;
  if (dtype != nullptr && !dtype->is_floating()) return SpecialValues{};
  if (data != nullptr) return special_values_in(data, *dtype, layout);
  if (kernels != nullptr) return kernels->special_values(*this);
  return hidden_reason.empty() ? std::optional(SpecialValues{}) : std::nullopt;
}

bool Operand::keep_copy(int64_t& room) {
  if (copy) return true;
  if (data == nullptr || has_lazy_signs || dtype->block_size > 1 ||
      element_count(layout.shape) == 0)
    return false;
  const Reach range = reach(layout).value_or(Reach{0, room});
  const int64_t size = (range.highest - range.lowest + 1) * dtype->block_bytes;
  if (size > room) return false;
  room -= size;
  auto bytes = std::make_unique_for_overwrite<std::byte[]>(size);
  std::memcpy(bytes.get(), data + (range.lowest * dtype->block_bytes), size);
  copy = std::move(bytes);
  data = copy.get();
  layout.offset -= range.lowest;
  data_index += range.lowest;
  return true;
}

bool is_wanted(const SpecialValues& values) {
  const AgentSettings& settings = mailbox().settings;
  return (settings.catches_nan && values.nan) || (settings.catches_inf && values.infinity());
}

void before_running(Operation& operation) {
  if (!mailbox().settings.catches()) return;
  // A copy that stays in the cache costs about as much as a search, and can be shown later.
  int64_t room = int64_t{1} << 20;
  for (Operand& input : operation.inputs) {
    if (!input.is_written || !input.is_read || input.keep_copy(room)) continue;
    if (mailbox().settings.catches_values())
      input.held_before = input.special_values().value_or(SpecialValues{});
  }
}

std::optional<Finding> after_running(Operation& operation) {
  if (operation.traits.tells_program) report_held_told_by(operation);
  if (operation.outputs.empty()) return std::nullopt;
  if (mailbox().settings.trace != 0) {
    operation.complete();
    write_trace_line(operation);
  }
  return mailbox().settings.catches_values() ? find_or_hold(operation) : std::nullopt;
}

void report(const Operation& operation, const Finding& finding, const Location& location,
            std::string_view reached) {
  send(operation, location,
       {.kind = finding.has_arrived ? Report::Kind::arrived : Report::Kind::made,
        .is_nan = finding.is_nan,
        .carrier = finding.carrier,
        .output = finding.output,
        .new_values = finding.new_values,
        .reached = Items<char>(reached)});
}

void report_exception(const Operation& operation, std::string_view message) {
  send(operation, users_location(), {.kind = Report::Kind::threw, .reason = Items<char>(message)});
}

}  // namespace tensorpeek::agent
