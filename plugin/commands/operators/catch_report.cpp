#include "plugin/commands/operators/catch_report.h"

#include "formatter/base/table.h"
#include "formatter/base/text.h"
#include "formatter/files/file.h"
#include "formatter/styles/statistics_text.h"
#include "plugin/commands/find.h"
#include "plugin/operators/observation.h"
#include "plugin/operators/questions.h"
#include "plugin/tensor/copy.h"
#include "plugin/views/statistics.h"

namespace tensorpeek {
namespace {

/// An optimiser's step can have hundreds of tensors. Past this many, only those with a NaN or an
/// infinity have a row.
constexpr size_t plain_rows = 8, notable_rows = 24;
/// A larger tensor is not copied from a GPU unless a command asks for it.
constexpr int64_t most_device_bytes = int64_t{256} << 20;

struct OperandSummary {
  std::string name;
  int64_t nans = 0, infinities = 0;
  Record row;
};

Record labelled(const char* label, const Datum& value) {
  return Record().add(label, Datum(value).shown_as(fmt::format("{} {}", label, value.text())));
}

Result<void> add_figures(const Invocation& call, const Descriptor& tensor,
                         OperandSummary& summary) {
  TRY(check_has_values(tensor));
  if (tensor.device.kind == Device::Kind::cuda && copy_size(tensor) > most_device_bytes) return {};
  const auto [statistics, report, precision] =
      TRY(compute_statistics(call.program, tensor, device_access(call.arguments), 0));
  for (const auto& [label, extreme] : {std::pair("min", statistics.min), {"max", statistics.max}}) {
    const auto digits = statistics.finite > 0
                            ? Datum::number(extreme_text(statistics, extreme, *tensor.dtype))
                            : Datum();
    summary.row.append(labelled(label, digits));
  }
  summary.nans = statistics.nans * report.copies();
  summary.infinities = statistics.infinities * report.copies();
  Record counts;
  if (summary.nans > 0) counts.append(labelled("nan", summary.nans));
  if (summary.infinities > 0)
    counts.words(counts.empty() ? "" : "  ").append(labelled("inf", summary.infinities));
  summary.row.add("nonfinite", counts);
  return {};
}

Result<std::vector<OperandSummary>> summarise(const Invocation& call, const Report& report,
                                              std::string_view prefix,
                                              const Items<ReportedTensor>& items) {
  std::vector<OperandSummary> summaries;
  for (const ReportedTensor& reported : TRY(read_items(call.program, items))) {
    OperandSummary summary{fmt::format("@{}{}", prefix, summaries.size())};
    summary.row.add("name", summary.name);
    const auto figures =
        read_reported(call.program, report, reported).and_then([&](const Descriptor& tensor) {
          Record type = type_record(tensor.header());
          if (tensor.device.name() != "cpu") type.words(" ").add("device", tensor.device.name());
          summary.row.add("tensor", type);
          return add_figures(call, tensor, summary);
        });
    if (!figures) summary.row.add("remark", figures.error().message);
    const std::string role = printable(TRY(read_text(call.program, reported.role)));
    if (!role.empty() && report.inputs.count > 1)
      summary.row.add("argument", Datum(role).shown_as("(" + role + ")"));
    summaries.push_back(std::move(summary));
  }
  return summaries;
}

/// Returns `3 nan in 6 elements, the first at [0, 1]`, or `a nan` if they cannot be counted. It
/// counts all that the holder has, unless the agent has told the new ones apart.
Record count_record(const Invocation& call, const OperandSummary* holder, const Report& report) {
  const std::string value = report.is_nan ? "nan" : "inf";
  const auto test = report.is_nan ? Condition::Test::nan : Condition::Test::inf;
  const auto found =
      holder != nullptr ? find_matches(call, {holder->name, Condition{test}}) : fail("none");
  if (!found || found->search.first.empty())
    return Record().words(report.is_nan ? "a " : "an ").add("value", value);
  const Shape& shape = found->report.header.shape;
  const NewValues& made = report.new_values;
  const bool has_others = made.count > 0 && made.first >= 0 && made.first < element_count(shape);
  Record record;
  record.add("count", has_others ? made.count : found->search.count);
  record.words(has_others ? " new " : " ").add("value", value).words(" in ");
  record.add("elements",
             Datum(element_count(shape)).shown_as(counted(element_count(shape), "element")));
  if (shape.empty()) return record;
  return record.words(", the first at ")
      .add("first",
           unravel(shape, has_others ? made.first : found->search.first.front().flat_index));
}

Result<Record> headline(const Invocation& call, const Report& report,
                        std::span<const OperandSummary> inputs,
                        std::span<const OperandSummary> outputs) {
  const auto text = [&](const Items<char>& items) {
    return read_text(call.program, items).map(printable);
  };
  Record record = Record().add("operator", TRY(text(report.name)));
  if (report.node.count > 0) record.words(" in ").add("node", TRY(text(report.node)));
  if (report.kind == Report::Kind::threw) {
    const std::string reason = TRY(read_text(call.program, report.reason));
    record.words(" has thrown an exception").hidden("event", "threw");
    if (!reason.empty())
      record.words(": ").add("message", printable(reason.substr(0, reason.find('\n'))));
    return record;
  }
  if (report.kind == Report::Kind::arrived) {
    const bool is_tensor = report.carrier >= 0 && report.carrier < std::ssize(inputs);
    const OperandSummary* carrier = is_tensor ? &inputs[report.carrier] : nullptr;
    record.words(" was given ")
        .hidden("event", "arrived")
        .append(count_record(call, carrier, report));
    return record.words(is_tensor ? ", in " : " as ")
        .add("carrier", is_tensor ? carrier->name : "a number")
        .words(
            "\nNo checked operator made that: it is from a file, other code, uninitialised memory "
            "or an earlier step");
  }
  if (report.output < 0 || report.output >= std::ssize(outputs))
    return fail("the agent's memory has been overwritten");
  const OperandSummary& holder = outputs[report.output];
  const bool is_counted = holder.nans + holder.infinities > 0;
  record.words(" made ")
      .hidden("event", "made")
      .append(count_record(call, is_counted ? &holder : nullptr, report));
  if (outputs.size() > 1) record.words(" of ").add("output", holder.name);
  if (report.carrier >= 0 && report.carrier < std::ssize(inputs))
    record.words("\nunless that came from ")
        .add("unsearched", inputs[report.carrier].name)
        .words(", which cannot be searched");
  if (report.inner.count > 0)
    record.words("\nfirst seen in its ").add("inner", TRY(text(report.inner)));
  return record;
}

std::string source_text(const std::string& path, int line) {
  constexpr int64_t most_bytes = int64_t{8} << 20;
  constexpr size_t longest = 160;
  const std::string source =
      InputFile::open(path)
          .and_then([](const InputFile& file) { return file.start(most_bytes); })
          .value_or("");
  size_t start = 0;
  for (int skipped = 1; skipped < line && start != npos; ++skipped) {
    start = source.find('\n', start);
    if (start != npos) ++start;
  }
  if (start == npos) return {};
  return printable(trim(source.substr(start, source.find('\n', start) - start)).substr(0, longest));
}

Result<Record> location_record(const Program& program, const Report& report) {
  const std::string path = TRY(read_text(program, report.file));
  const std::string function = printable(TRY(read_text(program, report.function)));
  Record record;
  if (path.empty())
    return function.empty() ? record : record.words("\nin ").add("function", function);
  record.words("\nat ").add("file",
                            Datum(path).shown_as(printable(path.substr(path.rfind('/') + 1))));
  record.words(":").add("line", report.line).words(" in ").add("function", function);
  const std::string source = source_text(path, report.line);
  return source.empty() ? record : record.words(": ").add("source", source);
}

}  // namespace

Result<Record> report_record(const Invocation& call, const Report& report) {
  const auto inputs = TRY(summarise(call, report, "in", report.inputs));
  const auto outputs = TRY(summarise(call, report, "out", report.outputs));
  Record record = TRY(headline(call, report, inputs, outputs));
  record.append(TRY(location_record(call.program, report)));
  if (report.reached.count > 0) {
    record.words("\nNothing has removed that, and the program has gone on to ")
        .add("reached", printable(TRY(read_text(call.program, report.reached))))
        .words(", so its variables may have changed");
  }

  std::vector<Datum> rows;
  for (const auto* side : {&inputs, &outputs}) {
    size_t shown = 0;
    for (const OperandSummary& operand : *side) {
      const bool is_notable = operand.nans + operand.infinities > 0;
      if (shown >= (is_notable ? notable_rows : plain_rows)) continue;
      rows.push_back(operand.row);
      ++shown;
    }
  }
  const auto left_out = std::ssize(inputs) + std::ssize(outputs) - std::ssize(rows);
  if (!rows.empty()) record.words("\n").add("tensors", Datum::table({}, std::move(rows)));
  if (left_out > 0) record.words("\nand ").add("more", left_out).words(" more");

  const bool has_infinite_input = std::ranges::any_of(inputs, &OperandSummary::infinities);
  if (report.kind == Report::Kind::made && has_infinite_input &&
      !observation_of(call.program).settings.catches_inf)
    record.words("\nAn input has an inf: 'tensor catch nonfinite' stops where one is made");
  return record;
}

}  // namespace tensorpeek
