// Evaluates expressions with GDB's parser.

#include "plugin/gdb/gdb_debugger.h"
#include "plugin/gdb/parsing.h"
#include "plugin/gdb/saved.h"
#include "plugin/gdb/types.h"
#include "plugin/gdb/values.h"

namespace tensorpeek {
namespace {

/// Returns `a` for `a(1:2)`, or an empty string if the expression does not end in parentheses.
std::string_view before_parentheses(std::string_view expression) {
  if (!expression.ends_with(')')) return {};
  int depth = 0;
  for (size_t i = expression.size(); i-- > 0;) {
    depth += int{expression[i] == ')'} - int{expression[i] == '('};
    if (depth > 0) continue;
    const std::string_view head = trim(expression.substr(0, i));
    return !head.empty() && (head.back() == ')' || is_identifier_character(head.back())) ? head
                                                                                         : "";
  }
  return {};
}

/// GDB takes a Fortran section from the wrong end of an array that has a negative stride.
void check_fortran_section(std::string_view expression) {
  const std::string_view head = before_parentheses(expression);
  if (head.empty() || !has_text(output_of("show language"), "fortran\".")) return;
  const Py whole = gdb().call("parse_and_eval", head);
  if (code_of(bare_type_of(whole)) != TypeCode::array) return;
  for (const ArrayAxis& axis : to_value(whole).type->axes()) {
    if (axis.byte_stride < 0)
      raise_gdb_error("GDB misplaces a section of a reversed array: use a subscript in brackets");
  }
}

Failure evaluation_failure(std::string_view message, bool may_call) {
  if (!may_call && has_text(message, "may-call-functions"))
    return fail(Error::Kind::would_run_code, "");
  std::string unwrapped(message);
  std::ranges::replace(unwrapped, '\n', ' ');
  return call_failure(without_full_stop(message), has_text(unwrapped, "function called from GDB") ||
                                                      has_text(message, "std::terminate"));
}

}  // namespace

Result<Value> GdbFrames::evaluate(const std::string& expression, bool may_call) {
  // Each `set` takes time and is reported to an IDE, and a name alone cannot call anything.
  const bool is_name = std::ranges::all_of(
      expression, [](char c) { return is_identifier_character(c) || c == '$' || c == ':'; });
  std::optional<ScopedSetting> setting;
  if (!may_call && !is_name) setting.emplace("may-call-functions", "off");
  const auto reset = [was = gdb_state().is_evaluating](bool* flag) { *flag = was; };
  const std::unique_ptr<bool, decltype(reset)> is_evaluating(&gdb_state().is_evaluating, reset);
  *is_evaluating = true;
  auto value = attempt([&] {
    const bool is_saved = has_text(expression, "$") && names_a_copy(expression, history_length());
    check_fortran_section(expression);
    // Without this, a call that crashes would leave the program stopped inside it.
    if (may_call) setting.emplace(unwind_on_signal(), "on");
    return to_value(gdb().call("parse_and_eval", expression), is_saved);
  });
  if (!value) return evaluation_failure(value.error().message, may_call);
  return value;
}

}  // namespace tensorpeek
