#include "plugin/operators/observation.h"

#include <algorithm>
#include <set>

#include "formatter/base/text.h"

namespace tensorpeek {
namespace {

/// Each process calls this once, before `main`.
constexpr const char* start_symbol = "__libc_start_main";

struct ProcessObservation {
  /// The hooks of these libraries have been hit since the settings last changed.
  std::set<std::string_view> handled;
  std::set<std::string_view> observed;
};

Result<void> set_hooks(const Program& program, bool is_active) {
  const auto& handled = program.until_exit().get<ProcessObservation>().handled;
  for (const char* symbol : {start_symbol, stop_symbol})
    TRY(program.control().set_hook(symbol, is_active));
  for (const ObservedLibrary& library : observed_libraries())
    TRY(program.control().set_hook(library.first_symbol, is_active && !handled.contains(library.name)));
  return {};
}

Result<void> write_settings(const Program& program, Address mailbox, const AgentSettings& settings) {
  TRY(write_value(program, mailbox + offsetof(Mailbox, settings), settings));
  observation_of(program).has_trace_begun = settings.trace != 0;
  return {};
}

Result<void> start_observing(const Program& program, const ObservedLibrary& library) {
  const Address mailbox = TRY(load_agent(program));
  TRY(write_settings(program, mailbox, observation_of(program).settings));
  TRY(library.observe(program, mailbox));
  program.until_exit().get<ProcessObservation>().observed.insert(library.name);
  return {};
}

void end_trace_of_earlier_run(const Program& program) {
  Observation& observation = observation_of(program);
  if (!observation.has_trace_begun || find_mailbox(program)) return;
  observation.has_trace_begun = false;
  observation.settings.trace = 0;
  program.console().announce(fmt::format("The trace {} is of an earlier run, and is now stopped.\n",
                                         printable(observation.settings.trace_path.data())));
}

}  // namespace

Result<void> change_observation(const Program& program, const AgentSettings& settings) {
  const ProcessInfo::Kind kind = program.info().kind;
  if (settings.is_active() && (kind == ProcessInfo::Kind::core || kind == ProcessInfo::Kind::recording))
    return fail("this needs a running program, found a core file or a recording: try 'tensor list --all --nonfinite'");
  Observation& observation = observation_of(program);
  if (settings.trace != observation.settings.trace) observation.has_trace_begun = false;
  if (const auto mailbox = kind == ProcessInfo::Kind::live ? find_mailbox(program) : std::nullopt) {
    TRY(write_settings(program, *mailbox, settings));
    if (settings.trace != 0 && settings.trace != observation.settings.trace)
      TRY(write_value(program, *mailbox + offsetof(Mailbox, counts.traced), uint64_t{0}));
  }
  // The agent removes its callbacks when it is not wanted, so each library is handled again.
  program.until_exit().get<ProcessObservation>().handled.clear();
  TRY(set_hooks(program, settings.is_active()));
  if (settings.trace != 0 && settings.trace != observation.settings.trace) observation.counts.traced = 0;
  observation.settings = settings;
  return {};
}

void resume_observation(const Program& program) {
  if (observation_of(program).settings.is_active()) std::ignore = set_hooks(program, true);
}

std::vector<std::string_view> libraries_observed(const Program& program) {
  const auto& observed = program.until_exit().get<ProcessObservation>().observed;
  return {observed.begin(), observed.end()};
}

AgentCounts latest_counts(const Program& program) {
  AgentCounts& counts = observation_of(program).counts;
  if (const auto mailbox = find_mailbox(program))
    counts = program.read<AgentCounts>(*mailbox + offsetof(Mailbox, counts)).value_or(counts);
  return counts;
}

Result<void> on_library_hook(const Program& program, std::string_view symbol) {
  end_trace_of_earlier_run(program);
  const bool is_active = observation_of(program).settings.is_active();
  const auto library = std::ranges::find(observed_libraries(), symbol, &ObservedLibrary::first_symbol);
  if (library == observed_libraries().end() || !is_active) return set_hooks(program, is_active);
  // Several threads may have reached the hook together.
  if (!program.until_exit().get<ProcessObservation>().handled.insert(library->name).second) return {};
  TRY(program.control().set_hook(library->first_symbol, false));
  const auto started = start_observing(program, *library);
  if (started) return {};
  return fail("cannot observe {}'s operators: {}", library->name, started.error().message);
}

}  // namespace tensorpeek
