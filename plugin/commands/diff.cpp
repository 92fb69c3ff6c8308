#include <cmath>
#include <map>

#include "formatter/array/decimal.h"
#include "formatter/array/kernels/comparison.h"
#include "formatter/base/text.h"
#include "formatter/styles/scalar_text.h"
#include "plugin/commands/command.h"
#include "plugin/expressions/files.h"
#include "plugin/target/progress.h"
#include "plugin/tensor/walk.h"

namespace tensorpeek {
namespace {

constexpr int distance_digits = 6;

Record mismatch_record(const Comparison::Mismatch& mismatch, const Descriptor& actual,
                       const Descriptor& expected) {
  Record record;
  record.add("at", unravel(actual.layout.shape, mismatch.flat_index));
  record.words(" is ").add("value", Datum::number(scalar_text(mismatch.actual, *actual.dtype)));
  record.words(", expected ")
      .add("expected", Datum::number(scalar_text(mismatch.expected, *expected.dtype)));
  if (mismatch.are_both_nan()) return record.words(" (--equal-nan would accept it)");
  if (isinf(mismatch.distance)) return record;
  return record.words(" (off by ")
      .add("off by", Datum::number(rounded_text(mismatch.distance, distance_digits)))
      .words(")");
}

struct Difference {
  Tolerance tolerance;
  Comparison comparison;
  WalkReport report;

  int64_t mismatches() const { return comparison.mismatches * report.copies(); }
};

Result<Difference> compare(const Invocation& call, const Descriptor& actual,
                           const Descriptor& expected) {
  const Tolerance usual = Tolerance::between(*actual.dtype, *expected.dtype);
  const Tolerance tolerance{TRY(tolerance_flag(call.arguments, "rtol", usual.rtol)),
                            TRY(tolerance_flag(call.arguments, "atol", usual.atol)),
                            call.arguments.flag("equal-nan").has_value()};
  Comparison comparison(tolerance, actual.layout.shape);
  WalkReport report = TRY(walk(call.program, {&actual, &expected},
                               {device_access(call.arguments), Walk::Order::storage},
                               [&](const Chunk& chunk) -> Result<void> {
                                 comparison.add(chunk.numbers(0), chunk.numbers(1), chunk.indices);
                                 return {};
                               }));
  comparison.pattern.repeat(report.repeats);
  return Difference{tolerance, std::move(comparison), std::move(report)};
}

/// The figures that say how far apart the tensors are as a whole.
std::array<std::pair<std::string, Datum>, 3> distances(const Comparison& comparison) {
  const auto figure = [](const WideFloat& value, int digits) {
    // A ratio of squares can be far outside the range of a double.
    const bool is_extreme =
        isfinite(value) && value != 0 && (abs(value) > 1e308 || abs(value) < 1e-308);
    return isnan(value) || is_extreme ? Datum() : Datum::number(rounded_text(value, digits));
  };
  const WideFloat cosine = comparison.cosine();
  return {
      {{"max_abs", Datum::number(rounded_text(comparison.largest_distance(), distance_digits))},
       {"nmse", figure(comparison.nmse(), 3)},
       // The sum of products is right to about 13 places after the point, however small it is.
       {"cosine",
        figure(isnan(cosine) ? cosine : std::round(static_cast<double>(cosine) * 1e9) / 1e9 + 0.,
               9)}}};
}

Record where_record(const Difference& difference) {
  const auto [axes, elements] = difference.comparison.pattern.describe();
  Record record;
  record.words("[").add("axes", Datum::list({axes.begin(), axes.end()}, "", ", ")).words("]");
  const bool is_filled = difference.mismatches() == elements;
  return record.words(is_filled ? " (all " : fmt::format(" ({} of those ", difference.mismatches()))
      .add("elements", elements)
      .words(")");
}

Result<Record> diff_tensors(const Invocation& call, const Descriptor& actual,
                            const Descriptor& expected) {
  const Difference difference = TRY(compare(call, actual, expected));
  const auto& [tolerance, comparison, report] = difference;
  Record record;
  record.line("mismatched", difference.mismatches())
      .words(" of ")
      .add("elements", element_count(actual.layout.shape));
  if (comparison.mismatches == 0) {
    record.line("largest difference",
                Datum::number(rounded_text(comparison.largest_tolerated, distance_digits)));
  } else {
    record.line("first", mismatch_record(comparison.first, actual, expected));
    record.line("worst", mismatch_record(comparison.worst, actual, expected));
    if (actual.layout.rank() > 0) record.line("where", where_record(difference));
  }
  for (const auto& [label, value] : distances(comparison)) record.line(label, value);
  record.line("tolerance", Record()
                               .words("rtol ")
                               .add("rtol", Datum::number(fmt::to_string(tolerance.rtol)))
                               .words(", atol ")
                               .add("atol", Datum::number(fmt::to_string(tolerance.atol))));
  if (actual.dtype->name != expected.dtype->name)
    record.line("dtypes", Datum::list({actual.dtype->name, expected.dtype->name}, "", " and "));
  return record.append(unsynced_record(report.unsynced));
}

Result<Difference> compare_named(const Invocation& call, const NamedTensor& one,
                                 const NamedTensor& other) {
  const Descriptor actual = TRY(one.open());
  const Descriptor expected = TRY(other.open());
  if (actual.layout.shape == expected.layout.shape) return compare(call, actual, expected);
  return fail("the shapes differ: {} and {}", bracketed(actual.layout.shape),
              bracketed(expected.layout.shape));
}

/// Gives a row to each name that differs, or that only one of the two has.
Result<Record> diff_collections(const Invocation& call, const Collection& actual,
                                const Collection& expected) {
  std::multimap<std::string_view, const NamedTensor*> unpaired;
  for (const NamedTensor& tensor : expected) unpaired.emplace(tensor.name, &tensor);
  std::vector<Datum> rows;
  int64_t matching = 0;
  bool unsynced = false;
  Progress progress(call.program.console(), std::ssize(actual));
  for (const NamedTensor& tensor : actual) {
    TRY(progress.reach(matching + std::ssize(rows)));
    const auto partner = unpaired.extract(tensor.name);
    const auto difference =
        partner ? compare_named(call, tensor, *partner.mapped()) : fail("only in the first");
    if (!difference && difference.error().kind == Error::Kind::interrupted)
      return failure(difference.error());
    unsynced = unsynced || (difference && difference->report.unsynced);
    if (!difference) {
      rows.push_back(remark_row(printable(tensor.name), difference.error().message));
    } else if (difference->mismatches() == 0) {
      ++matching;
    } else {
      Record row;
      row.add("name", printable(tensor.name))
          .add("tensor", type_record(difference->report.header))
          .add("mismatched", difference->mismatches());
      for (const auto& [label, value] : distances(difference->comparison)) row.add(label, value);
      rows.push_back(row.add("where", where_record(*difference)));
    }
  }
  for (const auto& [name, tensor] : unpaired)
    rows.push_back(remark_row(printable(name), "only in the second"));

  Record record;
  record.line("matching", matching)
      .words(" of ")
      .add("tensors", matching + std::ssize(rows))
      .words(rows.empty() ? " tensors" : " tensors\n");
  const std::vector<std::string> headings{"name", "tensor", "mismatched", "max_abs",
                                          "nmse", "cosine", "where"};
  const bool has_rows = !rows.empty();
  return record
      .add("rows", Datum::table(has_rows ? headings : std::vector<std::string>(), std::move(rows)))
      .append(unsynced_record(unsynced));
}

Result<Record> diff(const Invocation& call) {
  const std::string line = call.arguments.joined();
  const auto [first, second] = TRY(split_in_two(line, file_test(call.arguments)));
  for (const char* name : {"rtol", "atol"}) TRY(tolerance_flag(call.arguments, name, 0));
  const std::vector<Term> operands = TRY(resolve(call, {first, second}, true));
  if (operands[0].collection && operands[1].collection)
    return diff_collections(call, *operands[0].collection, *operands[1].collection);

  const auto one_tensor = [](const Term& operand, std::string_view name) -> Result<Descriptor> {
    const auto tensor = operand.tensor ? *operand.tensor : only_tensor(*operand.collection);
    return tensor ? tensor : fail("{}: {}", name, tensor.error().message);
  };
  const Descriptor actual = TRY(one_tensor(operands[0], first));
  const Descriptor expected = TRY(one_tensor(operands[1], second));
  if (actual.layout.shape == expected.layout.shape) return diff_tensors(call, actual, expected);
  const bool needs_shape =
      (actual.library == "container" || expected.library == "container") &&
      element_count(actual.layout.shape) == element_count(expected.layout.shape);
  return fail("the shapes differ: {} is {}, and {} is {}{}", first, actual.header().type(), second,
              expected.header().type(), needs_shape ? "; give the container a --shape" : "");
}

}  // namespace

extern const Command diff_command{
    "diff",
    "T, U [--rtol R] [--atol A] [--equal-nan]",
    "Compare a tensor with the expected one, or two collections of tensors by name.",
    "tensor diff logits reference.npy --atol 1e-4",
    Command::Operands::tensors,
    diff,
    {{"rtol", "R", "The difference allowed, as a fraction of U; the default depends on the dtypes"},
     {"atol", "A", "The difference allowed besides that"},
     {"equal-nan", "", "Takes two NaNs as equal"}}};

}  // namespace tensorpeek
