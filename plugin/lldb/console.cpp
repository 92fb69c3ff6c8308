// LLDB's terminal: its width, Ctrl-C, and output that is shown while a command is working.

#include <lldb/API/SBCommandInterpreter.h>
#include <lldb/API/SBFile.h>
#include <unistd.h>

#include <cstdio>

#include "plugin/lldb/api.h"
#include "plugin/lldb/lldb_debugger.h"

namespace tensorpeek {

bool LldbConsole::is_interrupted() {
  // An IDE's cancel button sets this one, which came with LLDB 17.
  static const auto requested =
      lldb_function<bool(lldb::SBDebugger*)>("_ZN4lldb10SBDebugger18InterruptRequestedEv");
  return debugger_.GetCommandInterpreter().WasInterrupted() ||
         (requested != nullptr && requested(&debugger_));
}

void LldbConsole::announce(std::string_view text) {
  lldb::SBFile output = debugger_.GetOutputFile();
  size_t written = 0;
  output.Write(reinterpret_cast<const uint8_t*>(text.data()), text.size(), &written);
  output.Flush();
}

bool writes_to_terminal(lldb::SBDebugger& debugger) {
  FILE* output = debugger.GetOutputFileHandle();
  return output != nullptr && isatty(fileno(output)) != 0;
}

bool LldbConsole::has_terminal() {
  return debugger_.GetUseColor() && writes_to_terminal(debugger_);
}

int LldbConsole::terminal_width() { return static_cast<int>(debugger_.GetTerminalWidth()); }

}  // namespace tensorpeek
