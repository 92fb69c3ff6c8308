#include "plugin/operators/agent.h"

#include <dlfcn.h>

#include <filesystem>

#include "formatter/base/text.h"
#include "plugin/libraries/libtorch/tensor_impl.h"

namespace tensorpeek {
namespace {

struct KnownMailbox {
  bool is_known = false;
  std::optional<Address> address;
};

/// The agent is beside the LLDB plugin, and one directory above the GDB module.
Result<std::string> agent_path() {
  Dl_info self{};
  dladdr(reinterpret_cast<const void*>(&agent_path), &self);
  std::error_code error;
  const auto directory = std::filesystem::canonical(self.dli_fname, error).parent_path();
  for (const auto& path : {directory / agent_file, directory.parent_path() / agent_file}) {
    if (exists(path, error)) return path.string();
  }
  return fail("{} is missing from {}: install tensorpeek again", agent_file, directory.string());
}

Result<uint64_t> call_function(const Program& program, const std::string& symbol,
                               std::initializer_list<const char*> libraries,
                               std::initializer_list<uint64_t> arguments) {
  for (const char* library : libraries) {
    for (const Address function : program.symbols().find_symbol(symbol, library)) {
      auto result = program.call(function, arguments, std::chrono::seconds(20));
      if (result || result.error().kind != Error::Kind::abandoned_call) return result;
      return fail(
          "a call of {} did not return, perhaps because a stopped thread holds a lock, so the "
          "program's state may be damaged: restart it",
          symbol);
    }
  }
  return fail("the debugger cannot find {} in {}", symbol, *libraries.begin());
}

Result<void> open_in_program(const Program& program, const std::string& path) {
  const auto call_c = [&](const char* symbol, std::initializer_list<uint64_t> arguments) {
    return call_function(program, symbol, {"libc.so", "libdl.so"}, arguments);
  };
  const Address text = TRY(call_c("malloc", {path.size() + 1}));
  if (!program.memory().write(text, std::as_bytes(std::span(path.c_str(), path.size() + 1))))
    return program.unreadable(text);
  const uint64_t handle = TRY(call_c("dlopen", {text, RTLD_NOW | RTLD_NODELETE}));
  TRY(call_c("free", {text}));
  if (handle != 0) return {};
  return fail("the program cannot load {}: {}", agent_file,
              printable(TRY(program.read_string(TRY(call_c("dlerror", {0})), 1024))));
}

Result<void> observe_libtorch(const Program& program, Address mailbox) {
  TRY(write_value(program, mailbox + offsetof(Mailbox, torch), TRY(torch_layout(program))));
  return call_agent(program, "tensorpeek_observe_libtorch");
}

}  // namespace

std::span<const ObservedLibrary> observed_libraries() {
  static constexpr std::array libraries = {
      ObservedLibrary{"libtorch", "_ZN2at27getStepCallbacksUnlessEmptyENS_11RecordScopeE",
                      observe_libtorch, read_torch_impl}};
  return libraries;
}

std::optional<Address> find_mailbox(const Program& program) {
  auto& known = program.until_library_change().get<KnownMailbox>();
  if (std::exchange(known.is_known, true) || program.info().kind == ProcessInfo::Kind::none)
    return known.address;
  for (const Address address : program.symbols().find_symbol(mailbox_symbol, agent_file)) {
    if (program.read<uint64_t>(address) == sizeof(Mailbox)) known.address = address;
  }
  return known.address;
}

Result<Address> load_agent(const Program& program) {
  if (const auto mailbox = find_mailbox(program)) return *mailbox;
  TRY(check_pointer_width(program));
  TRY(open_in_program(program, TRY(agent_path())));
  // Our own calls clear no cache, though this one has loaded a library.
  program.until_library_change().clear();
  if (const auto mailbox = find_mailbox(program)) return *mailbox;
  return fail("the debugger does not see {}, or the program has another version of it", agent_file);
}

Result<void> call_agent(const Program& program, const std::string& symbol) {
  const Address reason = TRY(call_function(program, symbol, {agent_file}, {0}));
  if (reason == 0) return {};
  return fail("tensorpeek does not understand this build, as {}: please report its version",
              printable(TRY(program.read_string(reason, 1024))));
}

Result<std::string> read_text(const Program& program, const Items<char>& text) {
  const std::vector<char> characters = TRY(read_items(program, text));
  return std::string(characters.begin(), characters.end());
}

}  // namespace tensorpeek
