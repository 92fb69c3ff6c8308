// Reads the Python frames of each thread, and their variables. It does not matter which thread has
// the GIL.
#pragma once

#include "plugin/runtime/cpython/objects.h"

namespace tensorpeek {

/// The addresses of one thread's frames, with the innermost first.
using PythonStack = std::vector<Address>;

/// Returns the stack of each thread that is running Python code, and can be read.
std::vector<PythonStack> python_stacks(const Python& python);

/// Returns the stack of the debugger's selected thread, which is empty if that runs no Python code.
Result<PythonStack> selected_python_stack(const Python& python);

struct PythonVariable {
  std::string name;  // not yet safe to show
  Address value;     // 0 for a local variable that is not assigned yet, or is deleted
};
using PythonVariables = std::vector<PythonVariable>;

/// This includes the variables that the function shares with a closure.
Result<PythonVariables> local_variables(const Python& python, Address frame);

Result<PythonVariables> global_variables(const Python& python, Address frame);

/// The path is not yet safe to show.
Result<std::string> python_file(const Python& python, Address frame);

/// Returns text that is safe to show, such as `forward in model.py`.
Result<std::string> describe_python_frame(const Python& python, Address frame);

}  // namespace tensorpeek
