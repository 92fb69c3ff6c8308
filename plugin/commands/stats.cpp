#include "formatter/base/allocation.h"
#include "formatter/base/text.h"
#include "plugin/commands/command.h"
#include "plugin/target/progress.h"
#include "plugin/tensor/copy.h"
#include "plugin/tensor/math/views.h"
#include "plugin/views/statistics.h"

namespace tensorpeek {
namespace {

// Rows that lie across the storage are copied this many bytes at a time, so that it is read once.
constexpr int64_t slab_bytes = int64_t{32} << 20;

Result<TensorStatistics> statistics_for(const Invocation& call, const Descriptor& tensor) {
  return compute_statistics(call.program, tensor, device_access(call.arguments),
                            call.arguments.options.for_printing().precision);
}

Record statistics_table(std::vector<std::string> headings, std::vector<Datum> rows) {
  headings.insert(headings.end(), statistics_headings.begin(), statistics_headings.end());
  return Record().add("rows", Datum::table(headings, std::move(rows)));
}

/// Adds a row for each of the indices from `first` up to `end` of the tensor's first axis.
Result<void> add_axis_rows(const Invocation& call, const Descriptor& tensor, int64_t first,
                           int64_t end, std::vector<Datum>& rows, bool& unsynced) {
  const int64_t row_bytes =
      std::max<int64_t>(copy_size(tensor) / std::max<int64_t>(tensor.layout.shape[0], 1), 1);
  const int64_t step = std::max<int64_t>(slab_bytes / row_bytes, 1);
  Progress progress(call.program.console(), end);
  for (int64_t start = first; start < end; start += step) {
    Descriptor slab = TRY(subscripted(tensor, {Slice{start, std::min(start + step, end)}}));
    // A copy fails where memory cannot be read, and would widen some dtypes.
    const bool is_copied = step > 1 && &tile_dtype(slab) == slab.dtype && has_room_for(slab_bytes);
    const auto copy =
        is_copied ? copy_of(call.program, slab, device_access(call.arguments)) : fail("not copied");
    if (copy) slab = copy->tensor;
    for (int64_t i = 0; i < slab.layout.shape[0]; ++i) {
      const TensorStatistics row = TRY(statistics_for(call, TRY(subscripted(slab, {i}))));
      unsynced = unsynced || row.report.unsynced || (copy && copy->report.unsynced);
      rows.push_back(Record().add("index", start + i).append(row.cells()));
      TRY(progress.reach(start + i));
    }
  }
  return {};
}

/// Like a print, it shows only the edges of an axis that is longer than `threshold`.
Result<Record> stats_by_index(const Invocation& call, const Descriptor& tensor,
                              std::string_view axis_text) {
  constexpr int64_t most_rows = 100'000;
  TRY(check_has_values(tensor));
  const Shape axes = TRY(evaluate_integers(call.program, axis_text));
  if (axes.size() != 1) return fail("--axis takes one axis, found '{}'", axis_text);
  const Descriptor by_rows = TRY(swap_axes(tensor, 0, axes[0]));
  const ShownAxis shown =
      TRY(select_edges({by_rows.layout.shape[0]}, call.arguments.options.for_printing())).axes[0];
  if (shown.shown() > most_rows)
    return fail("there would be {} rows, and the limit is {}: add a subscript", shown.shown(),
                most_rows);

  std::vector<Datum> rows;
  bool unsynced = false;
  TRY(add_axis_rows(call, by_rows, 0, shown.head, rows, unsynced));
  if (shown.is_cut()) rows.push_back(Record().add("index", "..."));
  TRY(add_axis_rows(call, by_rows, shown.size - shown.tail, shown.size, rows, unsynced));
  return header_record(tensor.header())
      .words("\n")
      .append(statistics_table({"index"}, std::move(rows)))
      .append(unsynced_record(unsynced));
}

Result<Record> stats_by_name(const Invocation& call, const Collection& collection) {
  std::vector<Datum> rows;
  bool unsynced = false;
  Progress progress(call.program.console(), std::ssize(collection));
  for (const auto& [name, open] : collection) {
    TRY(progress.reach(std::ssize(rows)));
    const auto whole =
        open().and_then([&](const Descriptor& tensor) { return statistics_for(call, tensor); });
    if (!whole && whole.error().kind == Error::Kind::interrupted) return failure(whole.error());
    unsynced = unsynced || (whole && whole->report.unsynced);
    rows.push_back(whole ? Record()
                               .add("name", printable(name))
                               .add("tensor", type_record(whole->report.header))
                               .append(whole->cells())
                         : remark_row(printable(name), whole.error().message));
  }
  return statistics_table({"name", "tensor"}, std::move(rows)).append(unsynced_record(unsynced));
}

Result<Record> stats(const Invocation& call) {
  const auto axis = call.arguments.flag("axis");
  if (!axis && (call.arguments.has_flag("threshold") || call.arguments.has_flag("edgeitems")))
    return fail("--threshold and --edgeitems choose the rows of --axis, which is not given");
  const Term operand = TRY(resolve(call, {call.arguments.joined()}, !axis)).front();
  if (operand.collection) return stats_by_name(call, *operand.collection);
  if (axis) return stats_by_index(call, *operand.tensor, *axis);
  return TRY(statistics_for(call, *operand.tensor)).lines();
}

}  // namespace

extern const Command stats_command{
    "stats",
    "T [--axis N]",
    "Show a tensor's extremes, mean, deviation, counts of zeros, nan and inf, and histogram.",
    "tensor stats layer.weight --grad",
    Command::Operands::tensors,
    stats,
    {{"axis", "N", "Gives a row for each index of this axis"}},
    {"precision", "threshold", "edgeitems"}};

}  // namespace tensorpeek
