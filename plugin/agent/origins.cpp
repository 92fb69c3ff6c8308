#include "plugin/agent/origins.h"

#include <algorithm>
#include <atomic>
#include <mutex>
#include <unordered_map>

#include <set>
#include "plugin/agent/debugger.h"

namespace tensorpeek::agent {
namespace {

/// An origin is one of these two, or else the number of a finding.
using Origin = uint64_t;
constexpr Origin unknown = 0, deliberate = 1;

enum class Special : uint8_t { nan, infinity };

class Origins {
 public:
  Origin of(const void* storage, Special special) {
    const std::scoped_lock lock(mutex_);
    const auto found = known_.find(storage);
    return found == known_.end() ? unknown : found->second.origins[static_cast<size_t>(special)];
  }
  void set(const void* storage, Pin pin, Special special, Origin origin) {
    Map unused;  // Dropping a pin runs the library's code, so that waits until the lock is free.
    const std::scoped_lock lock(mutex_);
    if (known_.size() > next_sweep_) sweep_into(unused);
    has_any_ = true;
    Entry& entry = known_[storage];
    if (pin != nullptr && !entry.is_in_use) entry.is_in_use = pin(storage);
    entry.origins[static_cast<size_t>(special)] = origin;
  }
  void forget(const void* storage) {
    if (!has_any_) return;
    Map::node_type unused;
    const std::scoped_lock lock(mutex_);
    unused = known_.extract(storage);
  }
  Origin new_finding() { return ++last_; }

 private:
  struct Entry {
    std::array<Origin, 2> origins{};
    std::function<bool()> is_in_use;
  };
  using Map = std::unordered_map<const void*, Entry>;

  void sweep_into(Map& unused) {
    for (auto next = known_.begin(); next != known_.end();) {
      const auto entry = next++;
      if (entry->second.is_in_use && !entry->second.is_in_use())
        unused.insert(known_.extract(entry));
    }
    next_sweep_ = (2 * known_.size()) + 64;
  }

  std::mutex mutex_;
  Map known_;
  std::atomic<bool> has_any_ = false;  // A healthy run need not take the lock.
  size_t next_sweep_ = 0;
  std::atomic<Origin> last_ = deliberate;
};

Origins& origins() { return lasting<Origins>(); }

bool has(const SpecialValues& values, Special special) {
  return special == Special::nan ? values.nan : values.infinity();
}

/// What the operands of one operation hold.
struct Evidence {
  const Operation& operation;
  std::vector<SpecialValues> inputs, outputs;
  SpecialValues all_inputs, all_outputs;
  int hidden_input = -1;

  /// Returns the evidence about one group, in which the other groups' operands hold nothing.
  Evidence of_group(int group) const {
    Evidence part{operation, inputs, outputs, {}, {}, hidden_input};
    const auto keep = [group](const auto& operands, auto& values, SpecialValues& all) {
      for (size_t i = 0; i < values.size(); ++i) {
        if (operands[i].group != group && operands[i].group >= 0) values[i] = {};
        all.add(values[i]);
      }
    };
    keep(operation.inputs, part.inputs, part.all_inputs);
    keep(operation.outputs, part.outputs, part.all_outputs);
    return part;
  }

  /// Returns the latest origin among the inputs that have the value.
  Origin inherited(Special special) const {
    Origin latest = unknown;
    for (size_t i = 0; i < inputs.size(); ++i) {
      if (has(inputs[i], special))
        latest = std::max(latest, origins().of(operation.inputs[i].storage, special));
    }
    return latest;
  }

  /// Returns the first input that has the value with no known origin, or -1. An infinite scalar is
  /// a constant, such as a bound.
  int unexplained_input(Special special) const {
    for (size_t i = 0; i < inputs.size(); ++i) {
      const Operand& input = operation.inputs[i];
      const bool is_constant = special == Special::infinity && input.layout.rank() == 0;
      if (has(inputs[i], special) && !is_constant &&
          origins().of(input.storage, special) == unknown)
        return static_cast<int>(i);
    }
    return -1;
  }
};

/// Returns the origin of the value in the outputs, and sets `finding` if that is new.
Origin explain(const Evidence& evidence, Special special, std::optional<Finding>& finding) {
  const Operation& operation = evidence.operation;
  const bool is_nan = special == Special::nan;
  const auto found = [&](bool has_arrived, int carrier) {
    const auto output = std::ranges::find_if(
        evidence.outputs, [&](const SpecialValues& values) { return has(values, special); });
    if (!finding)
      finding = Finding{origins().new_finding(), is_nan, has_arrived, carrier,
                        static_cast<int>(output - evidence.outputs.begin())};
    return finding->number;
  };
  // A mask leaves only -inf in a result, whereas an overflow soon has both signs.
  const bool may_be_mask =
      !is_nan && !evidence.all_outputs.plus_infinity && operation.may_take_mask;

  const bool overflows_beside_mask =
      !is_nan && operation.keeps_signs && evidence.all_outputs.plus_infinity &&
      !evidence.all_inputs.plus_infinity && !operation.numbers.infinity();

  if (has(evidence.all_inputs, special) && !overflows_beside_mask) {
    const Origin inherited = evidence.inherited(special);
    const int carrier = evidence.unexplained_input(special);
    // A deliberate value must not excuse one from outside that is put beside it.
    if (operation.only_moves) return inherited == deliberate && carrier >= 0 ? unknown : inherited;
    if (carrier < 0 || may_be_mask) return std::max(inherited, deliberate);
    const Origin origin = found(true, carrier);
    origins().set(operation.inputs[carrier].storage, operation.inputs[carrier].pin, special,
                  origin);
    return origin;
  }
  if (has(operation.numbers, special))
    return operation.only_moves || !is_nan ? deliberate : found(true, -1);
  // An infinity that has been reported soon turns into NaNs, which are not news.
  const Special other = is_nan ? Special::infinity : Special::nan;
  const AgentSettings& settings = mailbox().settings;
  const bool catches_both = settings.catches_nan && settings.catches_inf;
  if (const Origin cause = evidence.inherited(other); catches_both && cause > deliberate)
    return cause;
  return may_be_mask && evidence.all_inputs.lowest ? deliberate
                                                   : found(false, evidence.hidden_input);
}

/// Searches the outputs, and returns false unless any has a wanted value.
bool search_outputs(Evidence& evidence) {
  const Operation& operation = evidence.operation;
  const Operand* hidden = nullptr;
  for (const Operand& output : operation.outputs) {
    const auto values = output.special_values();
    if (!values) hidden = &output;
    evidence.all_outputs.add(evidence.outputs.emplace_back(values.value_or(SpecialValues{})));
    if (!output.is_partial && !is_wanted(evidence.outputs.back())) forget_origins(output.storage);
  }
  if (hidden != nullptr) {
    count_unchecked(operation.name, hidden->hidden_reason);
  } else {
    count(&AgentCounts::checked);
  }
  return is_wanted(evidence.all_outputs);
}

/// Whether an operator inside this one has already accounted for the value in each output.
bool parts_explain(const Evidence& evidence, Special special) {
  for (size_t i = 0; i < evidence.outputs.size(); ++i) {
    const void* storage = evidence.operation.outputs[i].storage;
    if (has(evidence.outputs[i], special) && origins().of(storage, special) == unknown)
      return false;
  }
  return evidence.operation.has_checked_parts;
}

void search_inputs(Evidence& evidence) {
  for (const Operand& input : evidence.operation.inputs) {
    auto values = input.is_read ? input.special_values() : SpecialValues{};
    if (!values) evidence.hidden_input = static_cast<int>(evidence.inputs.size());
    if (values && input.is_mask) values->minus_infinity = false;
    evidence.inputs.push_back(values.value_or(SpecialValues{}));
  }
}

void record_origins(const Evidence& evidence, std::optional<Finding>& finding) {
  const AgentSettings& settings = mailbox().settings;
  for (const Special special : {Special::infinity, Special::nan}) {
    const bool is_caught = special == Special::nan ? settings.catches_nan : settings.catches_inf;
    if (!is_caught || !has(evidence.all_outputs, special) || parts_explain(evidence, special))
      continue;
    const Origin origin = explain(evidence, special, finding);
    for (size_t i = 0; i < evidence.outputs.size(); ++i) {
      const Operand& output = evidence.operation.outputs[i];
      if (has(evidence.outputs[i], special) && (origin != unknown || !output.is_partial))
        origins().set(output.storage, output.pin, special, origin);
    }
  }
}

}  // namespace

std::optional<Finding> find_origin(Operation& operation) {
  Evidence evidence{operation};
  if (!search_outputs(evidence)) return std::nullopt;
  operation.complete();
  search_inputs(evidence);
  std::set<int> groups;
  for (size_t i = 0; i < evidence.outputs.size(); ++i) {
    if (is_wanted(evidence.outputs[i])) groups.insert(operation.outputs[i].group);
  }
  std::optional<Finding> finding;
  for (const int group : groups) record_origins(evidence.of_group(group), finding);
  return finding;
}

void forget_origins(const void* storage) { origins().forget(storage); }

void copy_origins(const void* from, const void* to) {
  for (const Special special : {Special::nan, Special::infinity})
    origins().set(to, nullptr, special, origins().of(from, special));
}

bool comes_from(const void* storage, const Finding& finding) {
  return origins().of(storage, Special::nan) == finding.number ||
         origins().of(storage, Special::infinity) == finding.number;
}

}  // namespace tensorpeek::agent
