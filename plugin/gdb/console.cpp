// GDB's terminal: its width, Ctrl-C, and output that is shown while a command is working.

#include <unistd.h>
#include <cstdlib>

#include "plugin/gdb/api.h"
#include "plugin/gdb/gdb_debugger.h"
#include "plugin/gdb/parsing.h"
#include "plugin/target/os/system.h"

namespace tensorpeek {
namespace {

/// An IDE may start GDB on a terminal, and then talks to it in MI or DAP.
bool is_started_by_ide() {
  const std::vector<std::string> words = own_arguments();
  for (size_t i = 1; i < words.size(); ++i) {
    std::string_view rest = words[i];
    if (!skip(rest, "-i") && !skip(rest, "--i")) continue;
    take_word(rest);
    if (rest.empty() && i + 1 < words.size()) rest = words[i + 1];
    skip(rest, "=");
    if (rest.starts_with("mi") || rest.starts_with("dap")) return true;
  }
  return false;
}

}  // namespace

int GdbConsole::terminal_width() {
  const Py width = gdb().call("parameter", "width");
  return width.is_none() ? 0 : static_cast<int>(width.integer());
}

bool GdbConsole::has_terminal() {
  const char* terminal =
      std::getenv("TERM");  // NOLINT(concurrency-mt-unsafe): on GDB's main thread
  return isatty(STDOUT_FILENO) != 0 && !is_started_by_ide() && terminal != nullptr &&
         std::string_view(terminal) != "dumb" && gdb().call("parameter", "style enabled").truth();
}

void GdbConsole::announce(std::string_view text) {
  if (PyErr_Occurred() != nullptr)
    return;  // A destructor may call this while an exception unwinds.
  const Py stream = gdb().attr("STDERR");
  gdb().call("write", text, stream);
  gdb().call("flush", stream);
}

bool GdbConsole::is_interrupted() {
  if (PyErr_CheckSignals() == 0) return false;
  PyErr_Clear();
  return true;
}

}  // namespace tensorpeek
