// Decides which Python variable a name means. It is looked for in the thread's Python frames from
// the innermost out, and then in the globals of their modules. `frame2::x` is the `x` of one frame,
// where the innermost is `frame0`. A variable of the selected C++ frame hides all of them.
#pragma once

#include "plugin/runtime/cpython/frames.h"

namespace tensorpeek {

/// Returns 0 if the name is not Python's, so that it is left to the debugger.
Result<Address> find_python_variable(const Program& program, std::string_view name);

/// Returns what to add to the error for a name that the debugger does not know either. It is empty
/// in a program without Python.
std::string why_not_python(const Program& program);

/// The variables of one frame, or the globals of one module.
struct PythonScope {
  std::string title;  // as in `frame0: forward in model.py`
  /// Each has the name by which an expression reaches it, which is safe to show.
  PythonVariables variables;
};

/// Returns the scopes in the order in which they are searched.
Result<std::vector<PythonScope>> python_scopes(const Python& python, const PythonStack& stack);

}  // namespace tensorpeek
