#include "plugin/agent/origins.h"

#include <algorithm>
#include <atomic>

#include <cmath>
#include "plugin/agent/debugger.h"
#include "plugin/agent/places.h"
#include "plugin/agent/storage_map.h"

namespace tensorpeek::agent {
namespace {

constexpr Origin unknown = 0, deliberate = 1;

enum class Special : uint8_t { nan, infinity };

/// Healthy programs have infinities in every attention layer, so only NaNs have their places kept.
struct Known {
  Origin nan = unknown, infinity = unknown;
  NanPlaces nan_places;
};

StorageMap<Known>& known_storages() { return lasting<StorageMap<Known>>(); }

Origin origin_in(const void* storage, Special special) {
  return known_storages().read(storage, [special](const Known& known) {
    return special == Special::nan ? known.nan : known.infinity;
  });
}

bool has_any_origin(const void* storage) {
  return !known_storages().was_never_used() &&
         known_storages().read(storage, [](const Known& known) {
           return known.nan != unknown || known.infinity != unknown;
         });
}

/// Whether the values of this kind that the operand has are all accounted for.
bool is_explained(const Operand& operand, Special special) {
  return known_storages().read(operand.storage, [&](const Known& known) {
    if (special == Special::infinity) return known.infinity != unknown;
    return known.nan != unknown && known.nan_places.cover(operand);
  });
}

void set_origin(const Operand& operand, Special special, Origin origin) {
  known_storages().change(operand.storage, operand.pin, [&](Known& known) {
    Origin& kept = special == Special::nan ? known.nan : known.infinity;
    kept = operand.is_partial ? std::max(kept, origin) : origin;
    if (special != Special::nan) return;
    if (origin != unknown) return known.nan_places.mark(operand);
    known.nan_places.unmark(operand);
  });
}

/// Drops what was known of elements that have no wanted value now.
void note_clean(const Operand& operand) {
  if (!operand.is_partial) return forget_origins(operand.storage);
  if (has_any_origin(operand.storage)) set_origin(operand, Special::nan, unknown);
}

/// Other code may refill an input, and a later NaN in it is then a new one. A large input is not
/// searched, as an operator may be reading only a little of it. Nor are bytes, which may be those
/// of any dtype.
void note_clean_inputs(Operation& operation) {
  constexpr int64_t most_elements = 1 << 20;
  for (const Operand& input : operation.inputs) {
    if (input.is_written || !has_any_origin(input.storage)) continue;
    operation.complete();
    if (input.data != nullptr && input.dtype_name != "uint8" &&
        element_count(input.layout.shape) <= most_elements &&
        !is_wanted(special_values_in(input.data, *input.dtype, input.layout)))
      note_clean(input);
  }
}

/// `deepcopy` and `share_memory_` copy a whole storage as bytes.
void follow_copy_of_bytes(Operation& operation) {
  const auto& inputs = operation.inputs;
  if (!operation.traits.only_moves || inputs.size() != 2 || inputs[0].is_read ||
      !has_any_origin(inputs[1].storage))
    return;
  operation.complete();
  const auto is_all_bytes = [&](const Operand& input) {
    return input.dtype_name == "uint8" && !input.is_partial && input.layout.is_row_major() &&
           input.layout.shape == inputs[0].layout.shape;
  };
  if (!std::ranges::all_of(inputs, is_all_bytes)) return;
  const Known copy =
      known_storages().read(inputs[1].storage, [](const Known& known) { return known; });
  known_storages().change(inputs[0].storage, inputs[0].pin, [&](Known& known) { known = copy; });
}

Origin new_origin() {
  static std::atomic<Origin> last = deliberate;
  return ++last;
}

bool has(const SpecialValues& values, Special special) {
  return special == Special::nan ? values.nan : values.infinity();
}

bool is_a_nan(double value) { return std::isnan(value); }
bool is_an_infinity(double value) { return std::isinf(value); }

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
        latest = std::max(latest, origin_in(operation.inputs[i].storage, special));
    }
    return latest;
  }

  /// Returns the first input that has the value with no known origin, or -1. An infinite scalar is
  /// a constant, such as a bound. So is any that is assigned, as older releases do in `x[i] = nan`.
  int unexplained_input(Special special) const {
    const Operand& output = operation.outputs[0];
    const bool assigns = (operation.traits.only_moves && output.is_in_place) ||
                         (operation.traits.fills_in && output.layout.rank() > 0);
    for (size_t i = 0; i < inputs.size(); ++i) {
      const Operand& input = operation.inputs[i];
      const bool is_assigned = assigns && !input.is_written && !input.is_partial;
      const bool is_constant =
          input.layout.rank() == 0 && (special == Special::infinity || is_assigned);
      if (has(inputs[i], special) && !is_constant && !is_explained(input, special))
        return static_cast<int>(i);
    }
    return -1;
  }

  int first_output_with(Special special) const {
    const auto output = std::ranges::find_if(
        outputs, [&](const SpecialValues& values) { return has(values, special); });
    return static_cast<int>(output - outputs.begin());
  }

  /// Counts the values that the operator has made beside those of its inputs, where that can be
  /// told.
  NewValues new_values(Special special) const {
    if (!operation.traits.is_elementwise || has(operation.numbers, special)) return {};
    std::vector<const Operand*> carriers;
    for (size_t i = 0; i < inputs.size(); ++i) {
      if (has(inputs[i], special)) carriers.push_back(&operation.inputs[i]);
    }
    const ValueTest test = special == Special::nan ? is_a_nan : is_an_infinity;
    return count_new_values(operation.outputs[first_output_with(special)], test, carriers, test)
        .value_or(NewValues{});
  }

  /// A -inf that is a scalar, as in `mask * -inf`, is not the logarithm of anything.
  bool are_nans_from_minus_infinity() const {
    if (!operation.traits.is_arithmetic) return false;
    std::vector<const Operand*> causes;
    for (size_t i = 0; i < inputs.size(); ++i) {
      if (inputs[i].nan || (inputs[i].minus_infinity && operation.inputs[i].layout.rank() > 0))
        causes.push_back(&operation.inputs[i]);
    }
    if (causes.empty()) return false;
    const auto others =
        count_new_values(operation.outputs[first_output_with(Special::nan)], is_a_nan, causes,
                         [](double value) { return std::isnan(value) || value == -INFINITY; });
    return others ? others->count == 0 : !all_inputs.plus_infinity;
  }
};

/// Makes a finding of the special value unless there is one already, and returns its number.
Origin note_finding(const Evidence& evidence, Special special, bool has_arrived, int carrier,
                    const NewValues& new_values, std::optional<Finding>& finding) {
  if (finding && !finding->is_from_minus_infinity) return finding->number;
  const bool is_nan = special == Special::nan;
  const bool may_be_held = is_nan && !has_arrived && evidence.are_nans_from_minus_infinity();
  // A finding that would be held must not hide that of a later group.
  if (!finding || !may_be_held)
    finding = Finding{finding ? finding->number : new_origin(), is_nan,     has_arrived, carrier,
                      evidence.first_output_with(special),      new_values, may_be_held};
  return finding->number;
}

/// A mask leaves only -inf in a result, whereas an overflow soon has both signs.
bool may_be_a_mask(const Evidence& evidence, Special special) {
  return special != Special::nan && !evidence.all_outputs.plus_infinity &&
         evidence.operation.traits.may_take_mask;
}

bool overflows_beside_mask(const Evidence& evidence, Special special) {
  const Operation& operation = evidence.operation;
  return special != Special::nan && operation.traits.keeps_signs &&
         evidence.all_outputs.plus_infinity && !evidence.all_inputs.plus_infinity &&
         !operation.numbers.infinity();
}

/// Returns the origin of the value in the outputs, and sets `finding` if that is new.
Origin explain(const Evidence& evidence, Special special, std::optional<Finding>& finding) {
  const Operation& operation = evidence.operation;
  const bool is_nan = special == Special::nan;
  const OperatorTraits& traits = operation.traits;
  NewValues new_values;
  const auto found = [&](bool has_arrived, int carrier) {
    return note_finding(evidence, special, has_arrived, carrier, new_values, finding);
  };
  const bool may_be_mask = may_be_a_mask(evidence, special);
  const Origin inherited = evidence.inherited(special);
  if (has(evidence.all_inputs, special) && !overflows_beside_mask(evidence, special)) {
    const int carrier = evidence.unexplained_input(special);
    // A known NaN or a deliberate infinity must not excuse one from outside that is put beside it.
    if (traits.only_moves && carrier >= 0)
      return is_nan || inherited == deliberate ? unknown : inherited;
    // What was saved inside an operator, as the mean is in `layer_norm`, has no origin of its own.
    const bool may_be_saved = operation.is_in_backward && inherited != unknown;
    if (carrier >= 0 && !may_be_mask && !may_be_saved) {
      const Origin origin = found(true, carrier);
      set_origin(operation.inputs[carrier], special, origin);
      return origin;
    }
    new_values = evidence.new_values(special);
    if (new_values.count == 0) return std::max(inherited, deliberate);
  }
  if (has(operation.numbers, special))
    return traits.only_moves || !is_nan ? deliberate : found(true, -1);
  // An infinity that has been reported soon turns into NaNs, which are not news.
  const Special other = is_nan ? Special::infinity : Special::nan;
  const AgentSettings& settings = mailbox().settings;
  const bool catches_both = settings.catches_nan && settings.catches_inf;
  if (const Origin cause = evidence.inherited(other); catches_both && cause > deliberate)
    return std::max(cause, inherited);
  return may_be_mask && evidence.all_inputs.lowest ? std::max(inherited, deliberate)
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
    if (!is_wanted(evidence.outputs.back())) note_clean(output);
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
  if (!evidence.operation.has_checked_parts) return false;
  for (size_t i = 0; i < evidence.outputs.size(); ++i) {
    if (has(evidence.outputs[i], special) && !is_explained(evidence.operation.outputs[i], special))
      return false;
  }
  return true;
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
      if (has(evidence.outputs[i], special))
        set_origin(evidence.operation.outputs[i], special, origin);
    }
  }
}

}  // namespace

std::optional<Finding> find_origin(Operation& operation) {
  note_clean_inputs(operation);
  Evidence evidence{operation};
  if (!search_outputs(evidence)) {
    follow_copy_of_bytes(operation);
    return std::nullopt;
  }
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

void forget_origins(const void* storage) { known_storages().erase(storage); }

void copy_origins(const void* from, const void* to) {
  if (!has_any_origin(from)) return forget_origins(to);
  const Known copy = known_storages().read(from, [](const Known& known) { return known; });
  known_storages().change(to, nullptr, [&](Known& known) { known = copy; });
}

bool comes_from(const void* storage, const Finding& finding) {
  return origin_in(storage, Special::nan) == finding.number ||
         origin_in(storage, Special::infinity) == finding.number;
}

std::set<Origin> nan_origins_in(const std::vector<Operand>& operands) {
  std::set<Origin> origins;
  for (const Operand& operand : operands) {
    const Origin origin = origin_in(operand.storage, Special::nan);
    if (origin > deliberate && operand.is_read &&
        operand.special_values().value_or(SpecialValues{}).nan)
      origins.insert(origin);
  }
  return origins;
}

std::optional<Origin> nan_origin_left_in(const void* storage) {
  return known_storages().read(storage, [](const Known& known) {
    return known.nan_places.has_any() ? std::optional(known.nan) : std::nullopt;
  });
}

std::set<Origin> nan_origins_in_use() {
  std::set<Origin> origins;
  known_storages().for_each([&](const Known& known) { origins.insert(known.nan); });
  return origins;
}

}  // namespace tensorpeek::agent
