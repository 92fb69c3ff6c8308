#include <cmath>

#include "formatter/array/decimal.h"
#include "formatter/array/kernels/comparison.h"
#include "formatter/base/text.h"
#include "formatter/styles/scalar_text.h"
#include "plugin/commands/command.h"
#include "plugin/tensor/walk.h"

namespace tensorpeek {
namespace {

constexpr int distance_digits = 6;

Result<double> tolerance_flag(const Arguments& arguments, std::string_view name, double usual) {
  const auto text = arguments.flag(name);
  if (!text) return usual;
  const auto number = parse_real(*text);
  if (!number || *number < 0 || !std::isfinite(*number))
    return fail("--{} takes a number that is 0 or more, found '{}'", name, *text);
  return *number;
}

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

Result<Record> diff(const Invocation& call) {
  const auto& words = call.arguments.words;
  if (words.size() != 2) {
    return fail("expected two tensors, found {}{}", words.size(),
                words.size() > 2 ? " words: put quotes around an expression that has spaces" : "");
  }
  const std::vector<Descriptor> operands = TRY(resolve_tensors(call, words));
  const Descriptor& actual = operands[0];
  const Descriptor& expected = operands[1];
  if (actual.layout.shape != expected.layout.shape) {
    const bool needs_shape =
        (actual.library == "container" || expected.library == "container") &&
        element_count(actual.layout.shape) == element_count(expected.layout.shape);
    return fail("the shapes differ: {} is {}, and {} is {}{}", words[0], actual.header().type(),
                words[1], expected.header().type(),
                needs_shape ? "; give the container a --shape" : "");
  }
  const Tolerance usual = Tolerance::between(*actual.dtype, *expected.dtype);
  const Tolerance tolerance{TRY(tolerance_flag(call.arguments, "rtol", usual.rtol)),
                            TRY(tolerance_flag(call.arguments, "atol", usual.atol)),
                            call.arguments.flag("equal-nan").has_value()};

  Comparison comparison(tolerance);
  const WalkReport report = TRY(walk(
      call.program, {&actual, &expected}, {device_access(call.arguments), Walk::Order::storage},
      [&](const Chunk& chunk) -> Result<void> {
        comparison.add(chunk.numbers(0), chunk.numbers(1), chunk.indices);
        return {};
      }));
  Record record;
  record.line("mismatched", comparison.mismatches * report.copies())
      .words(" of ")
      .add("elements", element_count(actual.layout.shape));
  if (comparison.mismatches == 0) {
    record.line("largest difference",
                Datum::number(rounded_text(comparison.largest_tolerated, distance_digits)));
  } else {
    record.line("first", mismatch_record(comparison.first, actual, expected));
    record.line("worst", mismatch_record(comparison.worst, actual, expected));
  }
  record.line("tolerance", Record()
                               .words("rtol ")
                               .add("rtol", Datum::number(fmt::to_string(tolerance.rtol)))
                               .words(", atol ")
                               .add("atol", Datum::number(fmt::to_string(tolerance.atol))));
  if (actual.dtype->name != expected.dtype->name)
    record.line("dtypes", Datum::list({actual.dtype->name, expected.dtype->name}, "", " and "));
  return record.append(unsynced_record(report.unsynced));
}

}  // namespace

extern const Command diff_command{
    "diff",
    "T U [--rtol R] [--atol A] [--equal-nan]",
    "Compare a tensor with the expected one: another tensor, a @snapshot or a .npy file.",
    "tensor diff logits reference.npy --atol 1e-4",
    Command::Operands::tensors,
    diff,
    {{"rtol", "R", "The difference allowed, as a fraction of U; the default depends on the dtypes"},
     {"atol", "A", "The difference allowed besides that"},
     {"equal-nan", "", "Takes two NaNs as equal"}}};

}  // namespace tensorpeek
