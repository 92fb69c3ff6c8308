#include <fmt/ranges.h>

#include <set>
#include "formatter/base/table.h"
#include "formatter/base/text.h"
#include "plugin/commands/operators/catch_report.h"
#include "plugin/operators/observation.h"
#include "plugin/operators/questions.h"

namespace tensorpeek {

extern const Command catch_command;

namespace {

/// The stops that the user has chosen to pass over.
struct IgnoredStops : std::set<std::string> {};

/// Names an operator on one line of the user's code.
Result<std::string> site_of(const Program& program, const Report& report) {
  const std::string place =
      TRY(read_text(program, report.file.count > 0 ? report.file : report.function));
  return printable(
      fmt::format("{} at {}:{}", TRY(read_text(program, report.name)), place, report.line));
}

Result<Record> ignore_stop(const Program& program) {
  const auto [question, subject] = pending_question(program);
  if (question != Question::report)
    return fail("'tensor catch' has not stopped here, so there is nothing to ignore");
  const std::string site = TRY(site_of(program, TRY(program.read<Report>(subject))));
  program.session_state().get<IgnoredStops>().insert(site);
  return Record().words("No longer stops at ").add("ignored", site);
}

Record catches_record(const AgentSettings& settings) {
  std::string event;
  if (settings.catches_nan) event = settings.catches_inf ? "makes a nan or an inf" : "makes a nan";
  if (settings.catches_inf && event.empty()) event = "makes an inf";
  if (settings.catches_error) event += event.empty() ? "throws" : ", or throws";
  return Record()
      .words(event.empty() ? "Stops at no operator" : "Stops at the first operator that " + event)
      .hidden("nan", settings.catches_nan)
      .hidden("inf", settings.catches_inf)
      .hidden("error", settings.catches_error);
}

Record counts_record(const AgentCounts& counts) {
  Record record;
  record.words("checked ")
      .add("checked", Datum(counts.checked)
                          .shown_as(counted(static_cast<int64_t>(counts.checked), "operator")));
  if (counts.unchecked == 0) return record.hidden("unchecked", 0);
  return record.words(", and could not check ").add("unchecked", counts.unchecked);
}

Result<Record> catch_status(const Invocation& call) {
  const AgentSettings& settings = observation_of(call.program).settings;
  Record record = catches_record(settings);
  const AgentCounts counts = latest_counts(call.program);
  if (settings.catches() && counts.checked + counts.unchecked == 0 &&
      libraries_observed(call.program).empty()) {
    record.words("\nNo operator has run since it was set");
  } else if (settings.catches_values()) {
    record.words("\nIt has ").append(counts_record(counts));
  }
  const auto [question, subject] = pending_question(call.program);
  if (question != Question::report) return record;
  return record.words("\n").add("stop",
                                TRY(report_record(call, TRY(call.program.read<Report>(subject)))));
}

Result<Record> set_catch(const Invocation& call) {
  if (call.arguments.words.empty()) return catch_status(call);
  if (keyword(call.arguments.joined()) == "ignore") return ignore_stop(call.program);
  AgentSettings settings = observation_of(call.program).settings;
  settings.catches_nan = settings.catches_inf = settings.catches_error = false;
  for (const std::string& typed : call.arguments.words) {
    const std::string word = keyword(typed);
    const bool is_off = word == "off" && call.arguments.words.size() == 1;
    if (!is_off && word != "nan" && word != "inf" && word != "nonfinite" && word != "error")
      return fail(
          "expected any of nan, inf, nonfinite and error, or else ignore or off, found '{}'",
          call.arguments.joined());
    settings.catches_nan |= word == "nan" || word == "nonfinite";
    settings.catches_inf |= word == "inf" || word == "nonfinite";
    settings.catches_error |= word == "error";
  }
  const Record caveat = settings.catches_values() ? caveat_on_starting(call.program) : Record();
  TRY(change_observation(call.program, settings));
  if (!settings.catches()) call.program.session_state().get<IgnoredStops>().clear();
  return catches_record(settings).append(caveat);
}

Result<HookOutcome> answer_agent(const Invocation& call) {
  const Program& program = call.program;
  const auto [question, subject] = pending_question(program);
  const AgentCounts counts = latest_counts(program);
  if (question == Question::call_site) TRY(answer_call_site(program, subject));
  if (question == Question::note)
    return HookOutcome{"tensorpeek " +
                       printable(TRY(read_text(program, TRY(program.read<Items<char>>(subject)))))};
  if (question == Question::exit && observation_of(program).settings.catches_values())
    return HookOutcome{"tensor catch has " + counts_record(counts).text()};
  if (question != Question::report) return HookOutcome{};
  const auto report = TRY(program.read<Report>(subject));
  if (program.session_state().get<IgnoredStops>().contains(TRY(site_of(program, report))))
    return HookOutcome{};
  return HookOutcome{TRY(report_record(call, report)).text(), true, report.return_address};
}

}  // namespace

// A failure stops the program too, or it would look like a clean run.
HookOutcome Request::on_hook(std::string_view symbol) const {
  const auto outcome = [&]() -> Result<HookOutcome> {
    if (symbol == stop_symbol)
      return answer_agent({session, program, TRY(catch_command.parse("", session.options))});
    TRY(on_library_hook(program, symbol));
    return HookOutcome{};
  }();
  return outcome ? *outcome : HookOutcome{"tensorpeek " + outcome.error().message, true};
}

void Request::on_new_process() const { resume_observation(program); }

extern const Command catch_command{"catch",
                                   "[nan|inf|nonfinite] [error] | ignore | off",
                                   "Stop at the operator that makes a nan or an inf, or that "
                                   "throws. Alone, it shows what it has done.",
                                   "tensor catch nan",
                                   Command::Operands::none,
                                   set_catch};

}  // namespace tensorpeek
