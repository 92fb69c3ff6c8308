#include "plugin/commands/operators/trace_diff.h"

#include "formatter/trace_diff/report.h"
#include "plugin/target/progress.h"

namespace tensorpeek {

Result<Record> diff_traces(const Invocation& call, std::string_view first,
                           std::string_view second) {
  std::optional<double> rtol;
  if (call.arguments.has_flag("rtol")) rtol = TRY(tolerance_flag(call.arguments, "rtol", 0));
  const InputFile one = TRY(InputFile::open(std::string(first)));
  const InputFile other = TRY(InputFile::open(std::string(second)));
  // A second file that is not a trace is refused before the first is read.
  TRY(TraceFile::open(other));

  // Reading takes most of the time, so the bytes measure the progress.
  const int64_t total = one.size() + other.size();
  Progress progress(call.program.console(), total);
  const TracedRun first_run =
      TRY(read_run(one, rtol, [&](int64_t done) { return progress.reach(done); }));
  const TracedRun second_run =
      TRY(read_run(other, rtol, [&](int64_t done) { return progress.reach(one.size() + done); }));
  const RunComparison comparison =
      TRY(compare_runs(first_run, second_run, [&] { return progress.reach(total - 1); }));
  return report_on(first_run, second_run, comparison);
}

}  // namespace tensorpeek
