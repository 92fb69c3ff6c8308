#include <set>

#include "formatter/base/table.h"
#include "formatter/base/text.h"
#include "plugin/commands/command.h"
#include "plugin/commands/find.h"

namespace tensorpeek {

extern const Command break_command;

namespace {

/// The text is empty if nothing is found.
Result<std::string> findings_at(const Invocation& hit) {
  const Test test = TRY(parse_test(hit.arguments.joined()));
  const auto found = find_matches(hit, test);
  const std::string name = test.expression + ": ";
  if (!found)
    return fail("{}{}", found.error().kind == Error::Kind::in_operand ? "" : name,
                found.error().message);
  return found->search.count == 0 && found->report.unreadable == 0 ? ""
                                                                   : name + found->record().text();
}

/// A debugger moves a breakpoint off a line that has no code, so this may not be what was typed.
std::string where(const Breakpoint& breakpoint, const std::string& typed) {
  const std::set distinct(breakpoint.lines.begin(), breakpoint.lines.end());
  if (distinct.empty()) return typed;
  const std::string first = printable(breakpoint.lines.front());
  if (distinct.size() == 1) return first;
  return fmt::format("{} and {}", first, counted(std::ssize(distinct) - 1, "other line"));
}

Result<Record> add_break(const Invocation& call) {
  Arguments rest = call.arguments;
  if (rest.words.size() < 2) {
    return fail(
        "expected a location, a tensor and a condition, as in 'tensor break train.cpp:42 loss "
        "nan', found {}",
        rest.words.empty() ? "nothing" : fmt::format("'{}'", rest.joined()));
  }
  const std::string location = unquoted(rest.words.front());
  rest.words.erase(rest.words.begin());
  const Test test = TRY(parse_test(rest.joined()));
  if (test.expression.empty())
    return fail("expected a tensor between {} and the condition, found nothing", location);

  const auto added =
      call.program.control().add_breakpoint(location, call.arguments.line_without_first_word);
  if (!added) return fail("cannot break at '{}': {}", location, added.error().message);
  return Record()
      .words("Breakpoint ")
      .add("breakpoint", added->number)
      .words(" stops at ")
      .add("location", where(*added, location))
      .words(" when an element of ")
      .add("tensor", test.expression)
      .words(" is ")
      .add("condition", test.condition_text());
}

}  // namespace

// The test is read anew at each hit, so that it follows the options in force. What cannot be
// checked stops the program too, or a mistake would look like a clean run.
std::optional<std::string> Request::reason_to_stop(std::string_view test) const {
  const auto findings =
      break_command.parse(test, session.options).and_then([&](const Arguments& arguments) {
        return findings_at({session, program, arguments});
      });
  if (!findings) return "tensor break cannot check " + findings.error().message;
  return findings->empty() ? std::nullopt : std::optional(*findings);
}

extern const Command break_command{
    "break",
    "LOCATION T CONDITION",
    "Set a breakpoint that stops only when 'tensor find T CONDITION' would find something.",
    "tensor break train.cpp:42 loss nonfinite",
    Command::Operands::tensors,
    add_break};

}  // namespace tensorpeek
