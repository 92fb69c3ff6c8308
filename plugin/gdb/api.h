// Helpers for calling GDB's Python API, and for what GDB offers only through its commands.
#pragma once

#include "formatter/base/error.h"
#include "plugin/gdb/python.h"
#include "plugin/target/value.h"

namespace tensorpeek {

/// Returns the `gdb` module.
const Py& gdb();
/// Returns the major version.
int gdb_version();

/// Raises a gdb.error.
[[noreturn]] void raise_gdb_error(const char* message);

/// Runs `work`, and turns a gdb.error, or an exception of the type `also`, into an error value.
template <class Work>
Result<std::invoke_result_t<Work>> attempt(const Work& work, PyObject* also = nullptr) {
  static PyObject* const gdb_error = gdb().attr("error").new_reference();
  try {
    return work();
  } catch (const PythonError&) {
    const bool is_other = also != nullptr && PyErr_ExceptionMatches(also) != 0;
    return fail("{}", catch_exception(is_other ? also : gdb_error).text());
  }
}

/// Returns the text that `get` gives. GDB raises an error for text that is not UTF-8, and the bytes
/// are then taken from that error.
std::string decoded(const auto& get) {
  try {
    return get().text();
  } catch (const PythonError&) {
    return std::string(catch_exception(PyExc_UnicodeDecodeError).attr("object").bytes());
  }
}
/// Returns an attribute that holds a name or a path, whatever its encoding.
std::string name_in(const Py& object, const char* attribute);

/// Returns a command's output, or an empty string if the command fails.
std::string output_of(std::string_view command);

/// Changes one of GDB's settings until the end of the scope.
class ScopedSetting {
 public:
  ScopedSetting(std::string_view name, std::string_view value);
  ~ScopedSetting();
  ScopedSetting(const ScopedSetting&) = delete;
  ScopedSetting& operator=(const ScopedSetting&) = delete;

 private:
  std::string undo_command_;
};

/// Returns the name of the setting that makes GDB unwind a call that has crashed.
const char* unwind_on_signal();

/// Returns the path of the shared library at the address, or an empty string.
std::string library_at(Address address);

}  // namespace tensorpeek
