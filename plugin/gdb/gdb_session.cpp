// The part of GdbDebugger that whole-tensor commands, `tensor list` and `tensor break` use.

#include "plugin/gdb/gdb_debugger.h"

namespace tensorpeek {

bool GdbDebugger::has_terminal() { return host_.call("has_terminal").truth(); }

void GdbDebugger::announce(std::string_view text) {
  if (PyErr_Occurred() == nullptr) host_.call("announce", text);
}

bool GdbDebugger::is_interrupted() {
  if (PyErr_CheckSignals() == 0) return false;
  PyErr_Clear();
  return true;
}

std::vector<Region> GdbDebugger::writable_regions() {
  std::vector<Region> regions;
  for (const Py& region : host_.call("writable_regions").items())
    regions.push_back({{region[0].number(), region[1].number()}, true, region[2].text()});
  return regions;
}

Result<Breakpoint> GdbDebugger::add_breakpoint(const std::string& location,
                                               const std::string& test) {
  const Py outcome = host_.call("add_breakpoint", location, test);
  if (outcome.is_text()) return fail("{}", outcome.text());
  Breakpoint added{static_cast<int>(outcome[0].number())};
  for (const Py& line : outcome[1].items()) added.lines.push_back(line.text());
  return added;
}

}  // namespace tensorpeek
