#include <lldb/API/SBDebugger.h>

#include "plugin/lldb/api.h"
#include "plugin/lldb/commands.h"
#include "plugin/lldb/formatters/context.h"
#include "plugin/lldb/formatters/formatters.h"
#include "plugin/lldb/state.h"
#include "plugin/lldb/stops/filters.h"

namespace tensorpeek {
namespace {

bool import_python(lldb::SBDebugger& debugger, std::string_view directory) {
  return debugger.GetScriptLanguage() == lldb::eScriptLanguagePython &&
         run_quietly(debugger,
                     "command script import " +
                         single_quoted(fmt::format("{}/tensorpeek_lldb.py", directory))) &&
         is_python_ready();
}

/// LLDB 21's new parser of variable paths takes `pointer[1]` for a child of `*pointer`, which would
/// be a row of the first tensor instead of the second tensor. Its older parser is right.
void use_older_path_parser(lldb::SBDebugger& debugger) {
  if (lldb_version() != 21) return;
  run_quietly(debugger, "settings set --global target.experimental.use-DIL false");
  run_quietly(debugger, "settings set target.experimental.use-DIL false");
}

}  // namespace

/// Called by the loader, with the directory that holds the plugin's files.
extern "C" [[gnu::visibility("default")]] bool tensorpeek_start(lldb::SBDebugger* debugger,
                                                                const char* directory) {
  return entered([&]() -> Result<void> {
           if (std::exchange(state_of(*debugger).started, true)) return {};
           // The editor's extension has its own copy of the plugin, and an init file may load
           // another.
           if (run_quietly(*debugger, "help tensor snapshot")) return {};
           const bool with_python = import_python(*debugger, directory);
           add_formatters(*debugger, with_python);
           if (with_python) use_older_path_parser(*debugger);
           add_commands(*debugger, with_python);
           watch_print_commands(*debugger);
           intercept_filters(*debugger);
           return {};
         })
      .has_value();
}

}  // namespace tensorpeek
