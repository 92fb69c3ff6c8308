#include <fstream>

#include "formatter/base/table.h"
#include "formatter/base/text.h"
#include "formatter/files/file.h"
#include "formatter/trace/line.h"
#include "plugin/commands/command.h"
#include "plugin/commands/operators/trace_diff.h"
#include "plugin/operators/agent.h"
#include "plugin/operators/observation.h"

namespace tensorpeek {
namespace {

/// A program that ends by `_exit` or a signal takes its count with it, so the file is read then.
int64_t operators_traced(const Program& program, const char* path) {
  std::error_code error;
  if (find_mailbox(program) || !std::filesystem::is_regular_file(path, error))
    return static_cast<int64_t>(latest_counts(program).traced);
  std::ifstream file(path);
  int64_t count = 0;
  for (std::string line; std::getline(file, line) && !file.eof();) {
    if (line.starts_with(R"({"op":)") && line.find(R"("view":1)") == npos) ++count;
  }
  return count;
}

Record traced_record(const Program& program, const AgentSettings& settings) {
  const int64_t count = operators_traced(program, settings.trace_path.data());
  return Record()
      .add("file",
           Datum(settings.trace_path.data()).shown_as(printable(settings.trace_path.data())))
      .words(" has ")
      .add("operators", Datum(count).shown_as(counted(count, "operator")));
}

Result<Record> start_trace(const Invocation& call, const std::string& name) {
  Observation& observation = observation_of(call.program);
  auto file = OutputFile::create(name, call.arguments.has_flag("force"));
  if (!file) return failure(file.error());
  // The program writes the lines, and may be in another directory.
  const std::string path = std::filesystem::absolute(file->path());
  const AgentSettings before = observation.settings;
  AgentSettings settings = before;
  if (path.size() >= settings.trace_path.size()) return fail("the path of {} is too long", name);
  settings.trace = ++observation.traces_started;
  settings.trace_path = {};
  path.copy(settings.trace_path.data(), path.size());
  TRY(file->write(trace_header()));
  const Record caveat = caveat_on_starting(call.program);
  TRY(change_observation(call.program, settings));
  if (const auto committed = file->commit(); !committed) {
    TRY(change_observation(call.program, before));
    return failure(committed.error());
  }
  return Record().words("Writes a line for each operator to ").add("file", name).append(caveat);
}

Result<Record> stop_trace(const Program& program) {
  AgentSettings settings = observation_of(program).settings;
  if (settings.trace == 0)
    return fail("no trace is being written: start one with 'tensor trace start FILE'");
  Record record = traced_record(program, settings);
  settings.trace = 0;
  TRY(change_observation(program, settings));
  return record;
}

Result<Record> trace(const Invocation& call) {
  const std::vector<std::string>& words = call.arguments.words;
  const std::string action = words.empty() ? "" : keyword(words.front());
  if (call.arguments.has_flag("force") && action != "start")
    return fail("--force is for 'tensor trace start'");
  if (call.arguments.has_flag("rtol") && action != "diff")
    return fail("--rtol is for 'tensor trace diff'");
  if (action == "start" && words.size() == 2) return start_trace(call, unquoted(words[1]));
  if (action == "stop" && words.size() == 1) return stop_trace(call.program);
  if (action == "diff" && words.size() == 3)
    return diff_traces(call, unquoted(words[1]), unquoted(words[2]));
  return fail("expected start FILE, stop or diff FILE FILE, found {}",
              words.empty() ? "nothing" : fmt::format("'{}'", call.arguments.joined()));
}

}  // namespace

extern const Command trace_command{
    "trace",
    "start FILE [--force] | stop | diff FILE FILE [--rtol R]",
    "Record the results of each operator, or name the first at which two runs part.",
    "tensor trace start good.jsonl",
    Command::Operands::file,
    trace,
    {{"force", "", "Replaces the file if it exists"},
     {"rtol", "R", "The relative error allowed; the default depends on the dtypes"}}};

}  // namespace tensorpeek
