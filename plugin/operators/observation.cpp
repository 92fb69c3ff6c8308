#include "plugin/operators/observation.h"

#include <algorithm>
#include <list>
#include <set>

#include "formatter/base/text.h"
#include "plugin/operators/installation.h"
#include "plugin/operators/questions.h"
#include "plugin/target/os/system.h"

namespace tensorpeek {
namespace {

/// Each process calls this once, before `main`.
constexpr const char* start_symbol = "__libc_start_main";

struct ProcessObservation {
  /// These libraries have been dealt with since the settings last changed, with or without success.
  std::set<std::string_view> handled;
  std::set<std::string_view> observed;
  /// Each thread that reaches a hook installs the agent, so that none of its operators is missed.
  std::list<Installation> installations;
};

Result<void> set_hooks(const Program& program, bool is_active) {
  const auto& process = program.until_exit().get<ProcessObservation>();
  for (const char* symbol : {start_symbol, stop_symbol})
    TRY(program.control().set_hook(symbol, is_active));
  for (const ObservedLibrary& library : observed_libraries()) {
    const bool is_awaited =
        std::ranges::count(process.installations, &library, &Installation::library) > 0;
    const bool is_enabled = is_awaited || (is_active && !process.handled.contains(library.name));
    for (const std::string_view symbol : library.first_symbols)
      TRY(program.control().set_hook(std::string(symbol), is_enabled));
  }
  return {};
}

/// Takes the next step for the thread that is at the library's hook.
Result<void> install(const Program& program, const ObservedLibrary& library,
                     std::string_view symbol) {
  Observation& observation = observation_of(program);
  auto& [handled, observed, installations] = program.until_exit().get<ProcessObservation>();
  auto own = std::ranges::find_if(installations, [&](const Installation& installation) {
    return installation.detour.has_returned(program);
  });
  if (own == installations.end()) {
    if (!observation.settings.is_active() || handled.contains(library.name)) return {};
    const auto detour = Detour::begin(program);
    if (!detour) handled.insert(library.name);
    own = installations.emplace(own, library, TRY(detour));
  }
  const Result<bool> is_done = own->advance(program, observation.settings);
  if (is_done == false) return {};

  const Detour detour = own->detour;
  installations.erase(own);
  handled.insert(library.name);
  TRY(detour.end(program));
  TRY(is_done);
  if (observed.insert(library.name).second && symbol == library.late_symbol)
    program.console().announce(
        "tensorpeek cannot see into this graph, which was planned earlier. It sees the next.\n");
  observation.has_trace_begun = observation.settings.trace != 0;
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
  if (settings.is_active()) TRY(check_has_agent());
  const ProcessInfo::Kind kind = program.info().kind;
  if (settings.is_active() &&
      (kind == ProcessInfo::Kind::core || kind == ProcessInfo::Kind::recording))
    return fail(
        "this needs a running program, found a core file or a recording: try 'tensor list --all "
        "--nonfinite'");
  Observation& observation = observation_of(program);
  const bool starts_trace = settings.trace != 0 && settings.trace != observation.settings.trace;
  if (settings.trace != observation.settings.trace) observation.has_trace_begun = false;
  if (const auto mailbox = kind == ProcessInfo::Kind::live ? find_mailbox(program) : std::nullopt) {
    TRY(write_value(program, *mailbox + offsetof(Mailbox, settings), settings));
    observation.has_trace_begun = settings.trace != 0;
    if (starts_trace)
      TRY(write_value(program, *mailbox + offsetof(Mailbox, counts.traced), uint64_t{0}));
  }
  // The agent removes its callbacks when it is not wanted, so each library is handled again.
  program.until_exit().get<ProcessObservation>().handled.clear();
  TRY(set_hooks(program, settings.is_active()));
  if (starts_trace) observation.counts.traced = 0;
  observation.settings = settings;
  return {};
}

Record caveat_on_starting(const Program& program) {
  if (program.info().kind != ProcessInfo::Kind::live ||
      observation_of(program).settings.is_active() ||
      pending_question(program).question != Question::none)
    return {};
  const std::vector<std::string> files = program.symbols().loaded_files();
  for (const ObservedLibrary& library : observed_libraries()) {
    const auto has_graphs = [&](auto& file) { return is_library(file, library.graph_file); };
    if (!library.graph_file.empty() && std::ranges::any_of(files, has_graphs))
      return Record().words("\n").add(
          "caveat", fmt::format("If {} is computing a graph now, the rest of that graph is missed",
                                library.name));
  }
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
  const auto library =
      std::ranges::find_if(observed_libraries(), [&](const ObservedLibrary& known) {
        return std::ranges::count(known.first_symbols, symbol) > 0;
      });
  const auto installed =
      library != observed_libraries().end() ? install(program, *library, symbol) : Result<void>();
  TRY(set_hooks(program, observation_of(program).settings.is_active()));
  if (installed) return {};
  return fail("cannot observe {}'s operators: {}", library->name, installed.error().message);
}

}  // namespace tensorpeek
