// The part of GdbDebugger that whole-tensor commands, `tensor list` and `tensor break` use.

#include "plugin/core/guard.h"
#include "plugin/gdb/gdb_debugger.h"

namespace tensorpeek {
namespace {

struct BreakpointTest {
  Py host;
  StopTest test;
};

BreakpointTest* test_in(PyObject* capsule) {
  return static_cast<BreakpointTest*>(PyCapsule_GetPointer(capsule, nullptr));
}

PyObject* run_test(PyObject* capsule, PyObject* /*no arguments*/) {
  const auto reason = guarded([&]() -> Result<Py> {
    GdbDebugger debugger(test_in(capsule)->host);
    const auto text = test_in(capsule)->test(debugger);
    return text ? Py::of(*text) : Py::none();
  });
  if (reason) return reason->new_reference();
  if (PyErr_Occurred() != nullptr) return nullptr;
  return PyUnicode_FromString(reason.error().message.c_str());
}

/// A Python function that owns the test.
Py as_function(const Py& host, StopTest test) {
  static PyMethodDef definition{"test", run_test, METH_NOARGS, nullptr};
  PyObject* capsule = PyCapsule_New(new BreakpointTest{host, std::move(test)}, nullptr,
                                    [](PyObject* dying) { delete test_in(dying); });
  const Py owner(capsule);
  return Py(PyCFunction_NewEx(&definition, capsule, nullptr));
}

}  // namespace

bool GdbDebugger::has_terminal() { return host_.call("has_terminal").truth(); }

void GdbDebugger::announce(std::string_view text) {
  if (PyErr_Occurred() == nullptr) host_.call("announce", text);
}

bool GdbDebugger::is_interrupted() {
  if (PyErr_CheckSignals() == 0) return false;
  PyErr_Clear();
  return true;
}

std::vector<Variable> GdbDebugger::frame_variables() {
  std::vector<Variable> variables;
  for (const Py& variable : host_.call("frame_variables").items())
    variables.push_back({variable[0].text(), to_value(host_, variable[1])});
  return variables;
}

std::vector<Region> GdbDebugger::writable_regions() {
  std::vector<Region> regions;
  for (const Py& region : host_.call("writable_regions").items())
    regions.push_back({region[0].number(), region[1].number(), true, region[2].text()});
  return regions;
}

Result<Breakpoint> GdbDebugger::add_breakpoint(const std::string& location, StopTest test) {
  const Py outcome = host_.call("add_breakpoint", location, as_function(host_, std::move(test)));
  if (outcome.is_text()) return fail("{}", outcome.text());
  Breakpoint added{static_cast<int>(outcome[0].number())};
  for (const Py& line : outcome[1].items()) added.lines.push_back(line.text());
  return added;
}

}  // namespace tensorpeek
