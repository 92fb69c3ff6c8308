#include <cmath>

#include "formatter/array/decimal.h"
#include "formatter/array/kernels/comparison.h"
#include "formatter/base/text.h"
#include "formatter/styles/scalar_text.h"
#include "plugin/commands/command.h"
#include "plugin/expressions/operand.h"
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

std::string mismatch_text(const Comparison::Mismatch& mismatch, const Descriptor& actual,
                          const Descriptor& expected) {
  std::string text = fmt::format(
      "{} is {}, expected {}", index_text(actual.layout.shape, mismatch.flat_index),
      scalar_text(mismatch.actual, *actual.dtype), scalar_text(mismatch.expected, *expected.dtype));
  if (mismatch.are_both_nan()) return text + " (--equal-nan would accept it)";
  if (isinf(mismatch.distance)) return text;
  return fmt::format("{} (off by {})", text, rounded_text(mismatch.distance, distance_digits));
}

Result<std::string> diff(const Invocation& call) {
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
        comparison.add(chunk.numbers(0), chunk.numbers(1), chunk.places);
        return {};
      }));
  std::string text = fmt::format("mismatched: {} of {}\n", comparison.mismatches * report.copies(),
                                 element_count(actual.layout.shape));
  if (comparison.mismatches == 0) {
    text += "largest difference: " + rounded_text(comparison.largest_tolerated, distance_digits);
  } else {
    text += fmt::format("first: {}\nworst: {}", mismatch_text(comparison.first, actual, expected),
                        mismatch_text(comparison.worst, actual, expected));
  }
  text += fmt::format("\ntolerance: rtol {}, atol {}", tolerance.rtol, tolerance.atol);
  if (actual.dtype->name != expected.dtype->name)
    text += fmt::format("\ndtypes: {} and {}", actual.dtype->name, expected.dtype->name);
  return text.append(report.caveat());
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
