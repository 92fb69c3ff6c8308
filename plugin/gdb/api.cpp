
#include "plugin/gdb/api.h"
#include "plugin/gdb/parsing.h"

namespace tensorpeek {

const Py& gdb() {
  // Python objects in statics are leaked, because Python shuts down before static destructors run.
  static const Py& module = *new Py(Py::import("gdb"));
  return module;
}

int gdb_version() {
  static const int version = [] {
    const std::string text = gdb().attr("VERSION").text();
    return std::stoi(text.substr(text.find_first_of(decimal_digits)));
  }();
  return version;
}

void raise_gdb_error(const char* message) {
  PyErr_SetString(gdb().attr("error").get(), message);
  throw PythonError();
}

std::string name_in(const Py& object, const char* attribute) {
  return decoded([&] { return object.attr(attribute); });
}

std::string output_of(std::string_view command) {
  const auto execute = [&] {
    gdb().call("flush");  // Under MI, GDB 18 would capture the unfinished line of a `print` too.
    return gdb().call_with("execute", "to_string", true, command);
  };
  std::string text = attempt([&] { return decoded(execute); }).value_or("");
  if (!text.starts_with("~\"")) return text;
  // Under MI, GDB 18 returns the escaped records that it would send to the IDE.
  std::string escaped;
  for (std::string_view line : split_lines(text)) {
    if (skip(line, "~\"") && line.ends_with('"')) escaped += line.substr(0, line.size() - 1);
  }
  const Py unescaped = Py::of(std::as_bytes(std::span(escaped))).call("decode", "unicode_escape");
  return std::string(unescaped.call("encode", "latin-1", "replace").bytes());
}

ScopedSetting::ScopedSetting(std::string_view name, std::string_view value) {
  // Some settings exist only in a GDB that is built for one processor.
  const auto current = attempt([&] { return gdb().call("parameter", name); }, PyExc_RuntimeError);
  if (!current) return;
  std::string before = current->is_none() ? "unlimited" : current->text();
  if (PyBool_Check(current->get())) before = current->truth() ? "on" : "off";
  if (before == value) return;  // GDB reports even a needless `set` to the IDE.
  gdb().call("execute", fmt::format("set {} {}", name, value));
  undo_command_ = fmt::format("set {} {}", name, before);
}

ScopedSetting::~ScopedSetting() {
  if (undo_command_.empty()) return;
  // Python cannot be called while an exception is pending, so any is set aside.
  PyObject* type = nullptr;
  PyObject* exception = nullptr;
  PyObject* traceback = nullptr;
  PyErr_Fetch(&type, &exception, &traceback);
  Py_DecRef(PyObject_CallMethod(gdb().get(), "execute", "s", undo_command_.c_str()));
  PyErr_Restore(type, exception, traceback);
}

const char* unwind_on_signal() {
  return gdb_version() >= 15 ? "unwind-on-signal" : "unwindonsignal";
}

std::string library_at(Address address) {
  return decoded([&] { return gdb().call("current_progspace").call("solib_name", address); });
}

}  // namespace tensorpeek
