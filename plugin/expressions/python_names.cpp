#include "plugin/expressions/python_names.h"

#include <algorithm>
#include <set>

#include <numeric>
#include "formatter/base/text.h"
#include "plugin/operators/questions.h"
#include "plugin/target/object.h"

namespace tensorpeek {
namespace {

constexpr std::string_view frame_prefix = "frame";

/// Returns the names that the selected C++ frame has, as variables or as members of `this`.
std::set<std::string> native_names(const Program& program) {
  std::set<std::string> names;
  const auto frame = program.frames().frame();
  const auto declarations = frame ? frame->declarations() : std::vector<Declaration>();
  for (size_t i = 0; i < declarations.size(); ++i) {
    names.insert(declarations[i].name);
    const auto self = declarations[i].name == "this" ? frame->value_of(i) : std::nullopt;
    if (!self || !self->type->target()) continue;
    for (std::string& member : member_names(*self->type->target())) names.insert(std::move(member));
  }
  return names;
}

std::optional<Address> value_in(const PythonVariables& variables, std::string_view name) {
  const auto found = std::ranges::find(variables, name, &PythonVariable::name);
  return found == variables.end() ? std::nullopt : std::optional(found->value);
}

/// An outer variable of the same name is another variable, so it is only suggested.
Failure not_assigned(const Python& python, const PythonStack& stack, size_t frame,
                     std::string_view name) {
  std::string advice;
  for (size_t outer = frame + 1; outer < stack.size() && advice.empty(); ++outer) {
    if (value_in(local_variables(python, stack[outer]).value_or(PythonVariables()), name) >
        Address{0})
      advice = fmt::format(": for that of a caller, write {}{}::{}", frame_prefix, outer, name);
  }
  return fail(Error::Kind::in_operand, "{}: it has no value at this point of {}{}", name,
              describe_python_frame(python, stack[frame]).value_or("its function"), advice);
}

/// Returns the numbers of the frames in the order in which they are searched. Where `tensor catch`
/// has stopped, the frame of the line that it shows comes before those of PyTorch itself.
std::vector<size_t> search_order(const Python& python, const PythonStack& stack) {
  std::vector<size_t> order(stack.size());
  std::iota(order.begin(), order.end(), 0);
  if (pending_question(python.program).question != Question::report) return order;
  std::ranges::stable_partition(order, [&](size_t i) {
    return !is_pytorchs_file(python_file(python, stack[i]).value_or(""));
  });
  return order;
}

Result<Address> search_frames(const Python& python, const PythonStack& stack,
                              std::span<const size_t> order, std::string_view name) {
  for (const size_t i : order) {
    const auto value = value_in(TRY(local_variables(python, stack[i])), name);
    if (value == Address{0}) return not_assigned(python, stack, i, name);
    if (!value) continue;
    // The running code would mean its own global, and not a variable of its caller.
    const auto global =
        i == order[0] ? value : value_in(TRY(global_variables(python, stack[order[0]])), name);
    if (!global || global == value) return *value;
    return fail(Error::Kind::in_operand,
                "{0} is both a global and a caller's variable: write {1}{2}::{0} or {1}{3}::{0}",
                name, frame_prefix, order[0], i);
  }
  for (const size_t i : order) {
    if (const auto value = value_in(TRY(global_variables(python, stack[i])), name)) return *value;
  }
  return 0;
}

/// Whether the name is like `__builtins__`, or like `.0` in a comprehension.
bool is_interpreters_own(std::string_view name) {
  return name.starts_with("__") || name.starts_with('.');
}

Result<PythonVariables> visible_globals(const Python& python, Address frame,
                                        const PythonVariables& locals) {
  std::set<std::string_view> hidden;
  for (const PythonVariable& local : locals) hidden.insert(local.name);
  PythonVariables globals = TRY(global_variables(python, frame));
  std::erase_if(globals, [&](const PythonVariable& one) { return hidden.contains(one.name); });
  return globals;
}

}  // namespace

Result<Address> find_python_variable(const Program& program, std::string_view name) {
  if (name.empty() || name.starts_with('$')) return 0;
  const auto python = find_python(program).value_or(std::nullopt);
  if (!python || native_names(program).contains(std::string(name))) return 0;
  const PythonStack stack = selected_python_stack(*python).value_or(PythonStack());
  const size_t colons = name.find("::");
  if (colons == npos) return search_frames(*python, stack, search_order(*python, stack), name);

  if (stack.empty() || !name.starts_with(frame_prefix)) return 0;
  const auto frame = parse_integer(name.substr(0, colons).substr(frame_prefix.size()));
  if (!frame) return 0;
  if (*frame >= std::ssize(stack))
    return fail("this thread's Python frames are {0}0 to {0}{1}", frame_prefix, stack.size() - 1);
  name.remove_prefix(colons + 2);
  if (const Address value =
          TRY(search_frames(*python, stack, std::array{static_cast<size_t>(*frame)}, name)))
    return value;
  return fail("there is no variable {} in {}", name,
              TRY(describe_python_frame(*python, stack[*frame])));
}

std::string why_not_python(const Program& program) {
  const auto python = find_python(program);
  if (!python) return python.error().message;
  if (!*python) return "";
  const auto stack = selected_python_stack(**python);
  if (!stack) return stack.error().message;
  return stack->empty()
             ? "this thread runs no Python code: select one that does, to name its variables"
             : "no Python frame of this thread has it";
}

Result<std::vector<PythonScope>> python_scopes(const Python& python, const PythonStack& stack) {
  std::vector<PythonScope> scopes;
  std::set<std::string> taken = native_names(python.program);
  // A module's globals come again for each of its frames, and are listed only once.
  std::set<std::pair<std::string, Address>> listed;
  const auto add = [&](const std::string& title, const std::string& frame,
                       const PythonVariables& variables) {
    PythonScope& scope = scopes.emplace_back(PythonScope{title});
    for (const auto& [name, value] : variables) {
      const std::string prefix = taken.insert(name).second ? "" : frame + "::";
      if (listed.emplace(name, value).second && value != 0 && !is_interpreters_own(name))
        scope.variables.push_back({prefix + printable(name), value});
    }
  };
  for (const bool are_globals : {false, true}) {
    for (const size_t i : search_order(python, stack)) {
      const std::string frame = fmt::format("{}{}", frame_prefix, i);
      const std::string title = frame + ": " + TRY(describe_python_frame(python, stack[i]));
      const PythonVariables locals = TRY(local_variables(python, stack[i]));
      if (are_globals) {
        add("globals of " + title, frame, TRY(visible_globals(python, stack[i], locals)));
      } else {
        add(title, frame, locals);
      }
    }
  }
  return scopes;
}

}  // namespace tensorpeek
