#include <set>

#include "formatter/table.h"
#include "formatter/text.h"
#include "plugin/commands/command.h"
#include "plugin/commands/find.h"
#include "plugin/commands/operand.h"

namespace tensorpeek {
namespace {

struct Watch {
  Session& session;
  Arguments arguments;
  std::string expression;
  Condition condition;

  Result<Findings> look(Debugger& debugger) const {
    const Invocation hit{session, session.program(debugger), arguments};
    return find_elements(hit.program, TRY(resolve_tensor(hit, expression)), condition,
                         device_access(arguments));
  }

  /// What cannot be checked stops the program too, or a mistake would look like a clean run.
  std::optional<std::string> operator()(Debugger& debugger) const {
    const auto found = look(debugger);
    if (!found) {
      const std::string& reason = found.error().message;
      const std::string name = expression + ": ";
      return fmt::format("tensor break cannot check {}{}", reason.starts_with(name) ? "" : name,
                         reason);
    }
    if (found->search.count == 0 && found->report.unreadable == 0) return std::nullopt;
    return fmt::format("{}: {}", expression, found->text());
  }
};

/// A debugger moves a breakpoint off a line that has no code, so this may not be what was typed.
std::string where(const Breakpoint& breakpoint, const std::string& typed) {
  const std::set distinct(breakpoint.lines.begin(), breakpoint.lines.end());
  if (distinct.empty()) return typed;
  const std::string first = printable(breakpoint.lines.front());
  if (distinct.size() == 1) return first;
  return fmt::format("{} and {}", first, counted(std::ssize(distinct) - 1, "other line"));
}

Result<std::string> add_break(const Invocation& call) {
  Arguments rest = call.arguments;
  if (rest.words.size() < 2) {
    return fail(
        "expected a location, a tensor and a condition, as in 'tensor break train.cpp:42 loss "
        "nan', found {}",
        rest.words.empty() ? "nothing" : fmt::format("'{}'", rest.joined()));
  }
  const std::string location = rest.words.front();
  rest.words.erase(rest.words.begin());
  const std::string line = rest.joined();
  std::string_view expression = line;
  const Condition condition = TRY(take_condition(expression));
  if (expression.empty())
    return fail("expected a tensor between {} and the condition, found nothing", location);

  const auto added = call.program.debugger().add_breakpoint(
      location, Watch{call.session, rest, std::string(expression), condition});
  if (!added) return fail("cannot break at '{}': {}", location, added.error().message);
  return fmt::format("Breakpoint {} stops at {} when an element of {} is {}", added->number,
                     where(*added, location), expression, condition.text);
}

}  // namespace

extern const Command break_command{
    "break",
    "LOCATION T CONDITION",
    "Set a breakpoint that stops only when 'tensor find T CONDITION' would find something.",
    "tensor break train.cpp:42 loss nonfinite",
    Command::Operands::tensors,
    add_break};

}  // namespace tensorpeek
