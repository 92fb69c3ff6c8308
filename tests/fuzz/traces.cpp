// The input is a trace without its header. It is compared with itself, and with a sound one.

#include "formatter/trace_diff/report.h"
#include "tests/fuzz/target.h"

namespace tensorpeek {
namespace {

/// The lines are short, so that several fit in one input.
std::string short_line(std::string_view name, int thread, int bucket) {
  return fmt::format(
      R"({{"op":"{}","thread":{},"outputs":[{{"dtype":"float32","shape":[4],"min":0,"max":2,)"
      R"("norm":3,"sketch":[{},0,0,0,0,0,0,0,0,0,0,0,0,0,0,2]}}]}})"
      "\n",
      name, thread, bucket);
}

std::vector<std::string> trace_seeds() {
  const std::array values = {1.0F, NAN, -INFINITY, 400.0F};
  const Layout layout = Layout::row_major({2, 2});
  const Figures figures =
      figures_of(std::as_bytes(std::span(values)).data(), dtype("float32"), layout);
  return {short_line("linear", 0, 1) + short_line("relu", 0, 2) + short_line("to", 1, 2),
          short_line("mm", 0, 0) + short_line("add_", 0, 1) + short_line("relu", 0, -2),
          trace_line({"aten::mm",
                      "MmBackward0",
                      "/a/b.py",
                      3,
                      7,
                      {{"bfloat16", {2}, {}, 1}},
                      {{"float32", layout.shape, figures, 1, 5, true}, {"int64", {}}}}) +
              R"({"op":"cut)"};
}

Result<Record> compared(std::string_view first, std::string_view second) {
  const auto go_on = [](auto... /*done*/) { return Result<void>(); };
  const auto read = [&](std::string_view lines) {
    return read_run(InputFile::in_memory("in", trace_header().append(lines)), std::nullopt, go_on);
  };
  const TracedRun one = TRY(read(first));
  const TracedRun other = TRY(read(second));
  return report_on(one, other, TRY(compare_runs(one, other, go_on)));
}

void run_trace(std::string_view lines) {
  static const std::string sound = trace_seeds().front();
  const auto whole = TraceFile::open(InputFile::in_memory("in", std::string(lines)));
  if (!whole) require_printable(whole.error().message);
  for (const auto& report :
       {compared(lines, sound), compared(sound, lines), compared(lines, lines)}) {
    require_printable(outcome(report.map(&Record::text)));
    if (report) require(report->json().starts_with(R"({"verdict":)"), "a report has a verdict");
  }
}

}  // namespace

extern const Target trace{"trace", run_trace, trace_seeds};

}  // namespace tensorpeek
