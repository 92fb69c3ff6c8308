#include "plugin/operators/installation.h"

#include <dlfcn.h>

#include "formatter/base/text.h"

namespace tensorpeek {

Result<bool> Installation::call(const Program& program, Step step, const char* symbol,
                                uint64_t first, uint64_t second) {
  // Before version 2.34, glibc has dlopen in a library of its own.
  for (const char* file : {step == Step::observing ? agent_file : "libc.so", "libdl.so"}) {
    for (const Address function : program.symbols().find_symbol(symbol, file)) {
      TRY(detour.call(program, function, first, second));
      step_ = step;
      return false;
    }
  }
  return fail("the debugger cannot find {} in the program", symbol);
}

Result<bool> Installation::advance(const Program& program, const AgentSettings& settings) {
  const uint64_t result = TRY(detour.returned_value(program));
  const auto message = [&] { return printable(program.read_string(result, 1024).value_or("?")); };
  if (step_ == Step::none)
    return call(program, Step::loading, "dlopen", TRY(detour.push(program, TRY(agent_path()))),
                RTLD_NOW);
  if (step_ == Step::explaining) return fail("the program cannot load the agent: {}", message());
  if (step_ == Step::observing) {
    if (result == 0) return true;
    return fail("this build is not understood, as {}", message());
  }

  if (result == 0) return call(program, Step::explaining, "dlerror");
  const auto mailbox = find_mailbox(program);
  if (!mailbox)
    return fail("the debugger does not see {}, or the program has another version of it",
                agent_file);
  TRY(write_value(program, *mailbox + offsetof(Mailbox, settings), settings));
  if (library->prepare != nullptr) TRY(library->prepare(program, *mailbox));
  return call(program, Step::observing, library->entry_symbol);
}

}  // namespace tensorpeek
