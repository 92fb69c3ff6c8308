#include "plugin/operators/agent.h"

#include <dlfcn.h>

#include <filesystem>

#include "plugin/libraries/libtorch/tensor_impl.h"
#include "plugin/operators/ggml.h"

namespace tensorpeek {
namespace {

struct KnownMailbox {
  bool is_known = false;
  std::optional<Address> address;
};

Result<void> prepare_libtorch(const Program& program, Address mailbox) {
  return write_value(program, mailbox + offsetof(Mailbox, torch), TRY(torch_layout(program)));
}

}  // namespace

std::span<const ObservedLibrary> observed_libraries() {
  static const std::array libraries = {ObservedLibrary{"libtorch",
                                                       {torch_callbacks_symbol},
                                                       "tensorpeek_observe_libtorch",
                                                       prepare_libtorch,
                                                       read_torch_impl},
                                       observed_ggml()};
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

Result<std::string> read_text(const Program& program, const Items<char>& text) {
  const std::vector<char> characters = TRY(read_items(program, text));
  return std::string(characters.begin(), characters.end());
}

}  // namespace tensorpeek
