// What the Python module `tensorpeek` calls, through tensorpeek_lldb.py.

#include "plugin/lldb/commands.h"
#include "plugin/lldb/state.h"

namespace tensorpeek {

#pragma GCC visibility push(default)
extern "C" {

/// Passes the reply or the error to `take`, and returns false for an error.
bool tensorpeek_python_reply(lldb::SBDebugger* debugger, const lldb::SBFrame* frame,
                             const char* name, const char* line, void (*take)(const char*)) {
  const auto reply = run_tensor_command(*debugger, *frame, name, line);
  take(reply ? reply->text.c_str() : reply.error().message.c_str());
  return reply.has_value();
}

bool tensorpeek_python_npy(lldb::SBDebugger* debugger, const lldb::SBFrame* frame, const char* line,
                           std::byte* (*allocate)(size_t), void (*take_error)(const char*)) {
  const auto copied = entered([&] {
    LldbDebugger host = in_frame_or_selected(*debugger, *frame);
    return Request(state_of(*debugger).session, host.jobs).copy_as_npy(line, allocate);
  });
  if (!copied) take_error(copied.error().message.c_str());
  return copied.has_value();
}

}  // extern "C"
#pragma GCC visibility pop

}  // namespace tensorpeek
