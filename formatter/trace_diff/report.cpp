#include "formatter/trace_diff/report.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "formatter/base/table.h"
#include "formatter/base/text.h"

namespace tensorpeek {
namespace {

Datum figure(double value, int digits) {
  return std::isnan(value) ? Datum() : Datum::number(fmt::format("{:.{}g}", value, digits));
}

/// Text from a file may be of any length, and hold any bytes.
std::string from_file(std::string_view text) {
  constexpr size_t longest = 200;
  return printable(text.substr(0, longest)) + (text.size() > longest ? "..." : "");
}

/// The text leaves out the directories, which only the JSON has.
Datum source_of(const TracedOperator& traced) {
  if (traced.file.empty()) return Datum().shown_as("an unknown line");
  // Without debug information, a trace has the name of a function in place of a file.
  if (traced.line == 0) return Record().add("function", from_file(traced.file));
  const std::string name = from_file(traced.file.substr(traced.file.rfind('/') + 1));
  return Record()
      .add("file", Datum(traced.file).shown_as(name))
      .words(":")
      .add("line", traced.line);
}

Record tensor_type(const TracedTensor& tensor) {
  return Record().add("dtype", from_file(tensor.dtype)).add("shape", tensor.shape);
}

/// Gives `#12 aten::mm in MmBackward0 at model.py:3`, where 12 is the line of the trace.
Record heading(const TracedOperator& traced, const Step& step) {
  Record record;
  record.words("#").add("number", step.line.number).words(" ").add("op", from_file(traced.name));
  if (!traced.node.empty()) record.words(" in ").add("node", from_file(traced.node));
  return record.words(" at ").add("source", source_of(traced));
}

Result<Record> heading(const TracedRun& run, const Step& step) {
  return heading(TRY(run.trace.at(step.line)), step);
}

Result<Record> in_full(const TracedRun& run, const Step& step) {
  constexpr size_t most_inputs = 6;
  const TracedOperator traced = TRY(run.trace.at(step.line));
  if (std::ssize(traced.outputs) <= step.output)
    return fail("{} changed while it was read: try again", run.trace.file().name());
  std::vector<Datum> inputs;
  for (size_t i = 0; i < std::min(traced.inputs.size(), most_inputs); ++i)
    inputs.push_back(tensor_type(traced.inputs[i]));
  Record record = heading(traced, step);
  record.words(inputs.empty() ? "" : "\n  in    ").add("inputs", Datum::list(inputs, "", ", "));
  if (traced.inputs.size() > most_inputs)
    record.words(" and ").add("more inputs", traced.inputs.size() - most_inputs).words(" more");

  const Figures& figures = *step.figures;
  Record output = tensor_type(traced.outputs[step.output]);
  output.words("  min ").add("min", figure(figures.min, 6));
  output.words("  max ").add("max", figure(figures.max, 6));
  output.words("  mean ").add("mean", figure(figures.mean, 6));
  output.words("  norm ").add("norm", figure(figures.norm, 6));
  if (figures.nans > 0) output.words("  nan ").add("nan", figures.nans);
  if (figures.infinities > 0) output.words("  inf ").add("inf", figures.infinities);
  return record.words("\n  out").add("index", step.output).words("  ").add("output", output);
}

std::string what_differs(const Pair& pair) {
  if (pair.first->elements != pair.second->elements)
    return "the runs part at results of different sizes";
  if (std::isinf(pair.error)) return "the runs part at results with different nans or infinities";
  if (pair.is_permuted()) return "the runs part at results that seem to differ only in their order";
  return "the runs part at results with different values";
}

/// Chooses the pair before the parting, the parting, some at growing distances after it, the worst
/// and the last.
std::set<size_t> growth_rows(const std::vector<Pair>& pairs, size_t parting) {
  constexpr int samples = 6;
  const size_t last = pairs.size() - 1;
  const size_t worst = std::ranges::max_element(pairs, {}, &Pair::error) - pairs.begin();
  std::set<size_t> rows{parting - std::min<size_t>(parting, 1), parting, worst, last};
  const double ratio = std::max(2.0, std::pow(last - parting, 1.0 / samples));
  for (int i = 0; i < samples; ++i)
    rows.insert(std::min(last, parting + static_cast<size_t>(std::pow(ratio, i))));
  return rows;
}

class Report {
 public:
  Report(const TracedRun& first, const TracedRun& second, const RunComparison& comparison)
      : runs_{&first, &second}, comparison_(comparison), pairs_(comparison.pairs) {}

  Result<Record> record() {
    const auto parting = std::ranges::find_if_not(pairs_, &Pair::agrees);
    if (parting != pairs_.end()) {
      TRY(add_parting(*parting));
    } else {
      TRY(add_agreement());
    }
    const auto change = std::ranges::find_if(pairs_, [](auto& pair) { return pair.error > 0; });
    if (change < parting) record_.line("first inexact", TRY(with_error(*change)));
    TRY(add_coverage());
    if (change != pairs_.end()) {
      record_.words("\nAn error is an estimate of |first - second| / max(|first|, |second|).");
    }
    return record_.hidden("errors are estimates", true);
  }

 private:
  static constexpr std::array<const char*, 2> sides = {"first", "second"};

  static const Step* step_of(const Pair& pair, int side) {
    return side == 0 ? pair.first : pair.second;
  }

  void add_verdict(const char* verdict, const std::string& reason) {
    record_.line("verdict", verdict).words(" (").add("reason", reason).words(")");
  }

  Result<Record> with_error(const Pair& pair) const {
    Record record;
    record.add("error", figure(pair.error, 2)).words(" in ");
    return record.append(TRY(heading(*runs_[0], *pair.first)));
  }

  Result<Record> some_of(int side, const Steps& steps) const {
    Record record;
    record.add("operators", Datum(steps.size()).shown_as(counted(std::ssize(steps), "operator")));
    return record.words(", from ").append(TRY(heading(*runs_[side], *steps.front())));
  }

  /// Returns why the runs cannot be said to agree although no pair differs, or nothing.
  std::optional<std::string> doubt() const {
    const auto& [one, other] = comparison_.coverage;
    if (pairs_.empty()) return "nothing was compared";
    if (one.surplus.empty() != other.surplus.empty())
      return fmt::format("the {} run ends early, and agrees until then",
                         sides[one.surplus.empty() ? 0 : 1]);
    if (!one.surplus.empty()) return "the last operators of both runs could not be compared";
    if (runs_[0]->trace.is_cut() || runs_[1]->trace.is_cut())
      return "a trace is cut short, and the runs agree until then";
    if (std::min(std::ssize(one.strays), std::ssize(other.strays)) > one.matched)
      return "most operators of both runs are unmatched";
    const auto has_figures = [](const Step* step) { return step->figures.has_value(); };
    if (std::ranges::any_of(one.loose_ends, has_figures) ||
        std::ranges::any_of(other.loose_ends, has_figures))
      return "a result that no operator reads has no equal in the other run";
    if (!one.loose_ends.empty() || !other.loose_ends.empty())
      return "a result that no operator reads has no figures to compare";
    if (std::ranges::any_of(pairs_, &Pair::is_misplaced))
      return "the runs write a result to different places";
    return std::nullopt;
  }

  Result<void> add_agreement() {
    const auto worst = std::ranges::max_element(pairs_, {}, &Pair::error);
    if (const auto reason = doubt()) {
      add_verdict("incomplete", *reason);
    } else {
      add_verdict("agree", worst->error == 0 ? "the matched operators have the same figures"
                                             : "the matched operators are within the tolerance");
    }
    for (const int side : {0, 1}) {
      if (const Steps& ends = comparison_.coverage[side].loose_ends; !ends.empty())
        record_.line(fmt::format("without an equal in {}", sides[side]), TRY(some_of(side, ends)));
    }
    if (const auto moved = std::ranges::find_if(pairs_, &Pair::is_misplaced); moved != pairs_.end())
      record_.line("written elsewhere", TRY(heading(*runs_[0], *moved->first)));
    if (pairs_.empty() || worst->error == 0) return {};
    record_.line("largest error", TRY(with_error(*worst)));
    record_.line("tolerance", figure(worst->tolerance(), 6));
    return {};
  }

  Result<void> add_parting(const Pair& parting) {
    add_verdict("differ", what_differs(parting));
    for (const int side : {0, 1})
      record_.line(sides[side], TRY(in_full(*runs_[side], *step_of(parting, side))));
    record_.line("error", figure(parting.error, 2));
    record_.line("tolerance", figure(parting.tolerance(), 6));

    std::vector<Pair> thread;
    std::ranges::copy_if(pairs_, std::back_inserter(thread), [&](const Pair& pair) {
      return pair.first->thread == parting.first->thread;
    });
    const size_t at = std::ranges::find(thread, parting.first, &Pair::first) - thread.begin();
    TRY(add_strays(std::span(thread).first(at + 1)));
    std::vector<Datum> rows;
    for (const size_t row : growth_rows(thread, at)) rows.push_back(TRY(growth_row(thread[row])));
    record_.words("\n").add(
        "growth",
        Datum::table({"first", "second", "error", "operator", "source"}, std::move(rows)));
    return add_recovery(std::span(thread).subspan(at));
  }

  /// Returns the last step with no partner that is less than `count` pairs before the last pair.
  const Step* stray_within(std::span<const Pair> pairs, size_t count, int side) const {
    const Step* parting = step_of(pairs.back(), side);
    const Step* start = count < pairs.size()
                            ? step_of(pairs.rbegin()[static_cast<ptrdiff_t>(count)], side)
                            : nullptr;
    const Step* found = nullptr;
    for (const Step* stray : comparison_.coverage[side].strays) {
      if (stray->thread == parting->thread && stray < parting &&
          (start == nullptr || stray > start))
        found = stray;
    }
    return found;
  }

  /// The cause may be an operator that has no partner and comes just before the parting. If both
  /// runs have one, it may be a little earlier, in what was taken for a detour.
  Result<void> add_strays(std::span<const Pair> pairs) {
    const bool has_detour =
        stray_within(pairs, 3, 0) != nullptr && stray_within(pairs, 3, 1) != nullptr;
    for (const int side : {0, 1}) {
      if (const Step* stray = stray_within(pairs, has_detour ? 3 : 1, side)) {
        record_.line(fmt::format("unmatched before it in {}", sides[side]),
                     TRY(heading(*runs_[side], *stray)));
      }
    }
    return {};
  }

  /// A difference that does not last, such as an overflow that `tanh` removes, may hide another.
  Result<void> add_recovery(std::span<const Pair> pairs) {
    constexpr ptrdiff_t lasting = 32;
    for (auto next = pairs.begin(); next != pairs.end();) {
      const auto again = std::ranges::find_if(next, pairs.end(), &Pair::agrees);
      next = std::ranges::find_if_not(again, pairs.end(), &Pair::agrees);
      if (again == next || (next - again < lasting && next != pairs.end())) continue;
      record_.line("within the tolerance again", TRY(heading(*runs_[0], *again->first)));
      if (next != pairs.end()) record_.line("next difference", TRY(with_error(*next)));
      break;
    }
    return {};
  }

  Result<Datum> growth_row(const Pair& pair) const {
    const TracedOperator traced = TRY(runs_[0]->trace.at(pair.first->line));
    Record row;
    for (const int side : {0, 1}) {
      const int number = step_of(pair, side)->line.number;
      row.add(sides[side], Datum(number).shown_as(fmt::format("#{}", number)));
    }
    std::string name = from_file(traced.name);
    if (traced.outputs.size() > 1) name += fmt::format(" out{}", pair.first->output);
    row.add("error", figure(pair.error, 2)).add("operator", std::move(name));
    return row.add("source", source_of(traced));
  }

  Result<void> add_coverage() {
    const auto both = [&](const char* label, const auto& count) {
      record_.line(label, Datum::list({count(0), count(1)}, "", " and "));
    };
    const auto& coverage = comparison_.coverage;
    both("matched", [&](int side) { return coverage[side].matched; });
    if (comparison_.moved > 0)
      record_.words(" (").add("out of order", comparison_.moved).words(" out of order)");
    both("unmatched", [&](int side) { return coverage[side].unmatched; });
    both("without figures", [&](int side) { return runs_[side]->without_figures; });
    for (const int side : {0, 1}) {
      if (const Steps& surplus = coverage[side].surplus; !surplus.empty())
        record_.line(fmt::format("left over in {}", sides[side]), TRY(some_of(side, surplus)));
      if (const TraceFile& trace = runs_[side]->trace; trace.is_cut()) {
        record_.line(fmt::format("cut line in {}", sides[side]), trace.position().number);
        record_.words(", which is ignored");
      }
    }
    return {};
  }

  std::array<const TracedRun*, 2> runs_;
  const RunComparison& comparison_;
  const std::vector<Pair>& pairs_;
  Record record_;
};

}  // namespace

Result<Record> report_on(const TracedRun& first, const TracedRun& second,
                         const RunComparison& comparison) {
  return Report(first, second, comparison).record();
}

}  // namespace tensorpeek
