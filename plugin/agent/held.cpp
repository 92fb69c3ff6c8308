#include "plugin/agent/held.h"

#include <algorithm>
#include <atomic>
#include <list>
#include <map>
#include <mutex>
#include <thread>

#include "plugin/agent/debugger.h"
#include "plugin/agent/origins.h"

namespace tensorpeek::agent {
namespace {

struct Held {
  static constexpr int patience = 16;

  Operation operation;
  Finding finding;
  Location location;
  /// A result has only one origin, so its NaNs may be under that of another finding.
  std::set<Origin> origins;
  /// This counts down the operators of its thread. It is empty once an operator has removed the
  /// NaNs, which may still be in that operator's input.
  std::optional<int> operators_left = patience;
  std::thread::id thread = std::this_thread::get_id();

  bool is_among(const std::set<Origin>& others) const {
    return std::ranges::any_of(origins, [&](Origin origin) { return others.contains(origin); });
  }
  bool is_waiting_here() const { return operators_left && thread == std::this_thread::get_id(); }
};

struct HeldFindings {
  std::mutex mutex;
  std::list<Held> all;
  std::atomic<bool> has_any = false;

  /// Removes and returns those that pass the test, which may also change them.
  std::list<Held> take_if(const auto& test) {
    std::list<Held> taken;
    if (!has_any) return taken;
    const std::scoped_lock lock(mutex);
    for (auto next = all.begin(); next != all.end();) {
      const auto held = next++;
      if (test(*held)) taken.splice(taken.end(), all, held);
    }
    has_any = !all.empty();
    return taken;
  }
};

HeldFindings& held_findings() { return lasting<HeldFindings>(); }

void report_all(std::list<Held> due, std::string_view reached, bool is_in_operator = true) {
  if (!mailbox().settings.catches_nan) return;
  for (Held& held : due) {
    held.location.return_address = is_in_operator ? users_location().return_address : 0;
    report(held.operation, held.finding, held.location, reached);
  }
}

void hold(Operation operation, const Finding& finding) {
  int64_t room = int64_t{64} << 20;
  for (auto* operands : {&operation.outputs, &operation.inputs}) {
    for (Operand& operand : *operands) {
      if (!operand.is_written) operand.keep_copy(room);
      operand.object = nullptr;  // The program may free it.
    }
  }
  Held held{std::move(operation), finding, users_location(), {finding.number}};
  const std::set<Origin> in_use = nan_origins_in_use();
  HeldFindings& findings = held_findings();
  findings.take_if([&](const Held& old) { return !old.operators_left && !old.is_among(in_use); });
  const std::scoped_lock lock(findings.mutex);
  findings.all.push_back(std::move(held));
  findings.has_any = true;
}

/// What one operator has done with the NaNs of findings.
struct Passage {
  /// These are the origins of the NaNs in the inputs, and of those that have reached the outputs.
  std::set<Origin> given, passed_on;
  /// These were in a storage that it has written, and that has none of them now.
  std::set<Origin> overwritten;
  /// These are in a storage that it has written in part. Each maps to the storage's origin now.
  std::map<Origin, Origin> left;
};

/// Whether a NaN would become an ordinary number, as in `argmax` or a cast. A comparison is how a
/// program looks for NaNs, so it does not count.
bool gives_integers(const Operation& operation) {
  return std::ranges::all_of(operation.outputs, [&](const Operand& output) {
    return output.dtype != nullptr && !output.dtype->is_floating() &&
           (operation.traits.only_moves || output.dtype_name != "bool");
  });
}

/// Follows a finding through an operator, and returns whether it is now to be reported.
bool is_due(Held& held, const Operation& operation, const Passage& passage) {
  const OperatorTraits& traits = operation.traits;
  const bool is_given = held.is_among(passage.given);
  if (is_given && gives_integers(operation)) return true;
  bool is_left = false;
  for (const auto& [before, now] : passage.left) {
    if (!held.operators_left || !held.origins.contains(before)) continue;
    held.origins.insert(now);
    is_left = true;
  }
  if (is_given && !passage.passed_on.empty()) {
    if (!traits.is_arithmetic && !traits.only_moves) return true;
    held.origins.insert(passage.passed_on.begin(), passage.passed_on.end());
    if (!held.operators_left) held.operators_left = Held::patience;
    held.thread = std::this_thread::get_id();
  } else if (is_left) {
    // The program may be removing them a part at a time.
    if (is_given) held.operators_left = Held::patience;
  } else if (held.is_among(passage.overwritten) ||
             (is_given && (traits.skips_nans || traits.only_moves))) {
    held.operators_left.reset();
  }
  return held.is_waiting_here() && --*held.operators_left == 0;
}

/// Does what `find_origin` does, and reports the held findings that the operator makes due.
std::optional<Finding> find_and_follow(Operation& operation) {
  operation.complete();
  Passage passage{nan_origins_in(operation.inputs)};
  std::vector<std::pair<const Operand*, Origin>> written;
  for (const Operand& output : operation.outputs) {
    if (const auto before = output.is_in_place ? nan_origin_left_in(output.storage) : std::nullopt)
      written.emplace_back(&output, *before);
  }
  const std::optional<Finding> finding = find_origin(operation);
  if (!passage.given.empty()) passage.passed_on = nan_origins_in(operation.outputs);
  for (const auto& [output, before] : written) {
    if (const auto now = output->is_partial ? nan_origin_left_in(output->storage) : std::nullopt) {
      passage.left[before] = *now;
    } else {
      passage.overwritten.insert(before);
    }
  }
  report_all(held_findings().take_if([&](Held& held) { return is_due(held, operation, passage); }),
             operation.name);
  return finding;
}

}  // namespace

std::optional<Finding> find_or_hold(Operation& operation) {
  const std::optional<Finding> finding =
      held_findings().has_any ? find_and_follow(operation) : find_origin(operation);
  if (!finding || !finding->is_from_minus_infinity || operation.is_in_backward) return finding;
  hold(operation, *finding);
  return std::nullopt;
}

void report_held_at(std::string_view operator_name) {
  report_all(held_findings().take_if(std::mem_fn(&Held::is_waiting_here)), operator_name);
}

void report_held_told_by(Operation& operation) {
  if (!held_findings().has_any) return;
  operation.complete();
  const std::set<Origin> given = nan_origins_in(operation.inputs);
  report_all(held_findings().take_if(
                 [&](const Held& held) { return held.is_waiting_here() || held.is_among(given); }),
             operation.name);
}

void report_held_at_exit() {
  report_all(
      held_findings().take_if([](const Held& held) { return held.operators_left.has_value(); }),
      "its exit", false);
}

void drop_held() {
  held_findings().take_if([](const Held&) { return true; });
}

}  // namespace tensorpeek::agent
