// The input is a byte that picks a recorded program, a byte that picks a command, and its line.

#include <algorithm>

#include "plugin/expressions/snapshots.h"
#include "tests/fuzz/recording.h"
#include "tests/fuzz/target.h"

namespace tensorpeek {
namespace {

void run(std::string_view input) {
  // With no slash, a file's name stays in the working directory.
  if (input.size() < 2 || input.find('/', 2) != std::string_view::npos) return;
  Replay replay(all_recordings()[static_cast<uint8_t>(input[0]) % all_recordings().size()]);
  const Command& command = *all_commands()[static_cast<uint8_t>(input[1]) % all_commands().size()];
  const std::string_view line = input.substr(2);
  snapshots_of(replay.program())["kept"] = tensor_of<float>("float32", {2, 3}, {1, 2, 3, 4, 5, 6});
  complete_command(command.name, line);
  if (!replay.is_slow(command.name, line)) outcome(replay.command(command.name, line));
}

std::vector<std::string> seeds() {
  std::vector<std::string> inputs;
  const auto add = [&](size_t recording, std::string_view name, std::string_view line) {
    const auto command = std::ranges::find(all_commands(), name, &Command::name);
    inputs.push_back(fmt::format("{}{}{}", static_cast<char>(recording),
                                 static_cast<char>(command - all_commands().begin()), line));
  };
  for (const Command* command : all_commands()) {
    add(0, command->name, command->example.substr(("tensor " + std::string(command->name)).size()));
    for (const Flag& flag : command->own_flags)
      add(0, command->name, fmt::format("@kept @kept --{} {}", flag.name, flag.value));
  }
  for (const Option& option : all_options())
    add(0, "print", fmt::format("@kept --{} {}", option.name, option.show({})));
  for (const char* file : {"a.npy", "a.csv", "a.png", "a.safetensors", "a.npz", "a.mtx", "a.html"})
    add(0, "save", fmt::format("@kept[::-1] {}", file));
  add(0, "tile", "@kept --json --form points --values 0,0,0,0 --changes");
  add(0, "plot", "@kept[None] + @kept[:, None] --channel 1 --range 0,1");
  add(0, "find", "@kept >= 1e-3");
  add(0, "diff", "8 -8 --shape 2,0x4000000000 --strides -9223372036854775807,0 --dtype int");

  for (size_t i = 0; i < all_recordings().size(); ++i) {
    const Recording& recording = all_recordings()[i];
    for (const std::string& operand : recording.operands) {
      if (!recording.values.contains(operand)) add(i, "print", operand);
    }
    const std::string buffer = fmt::format("{:#x} --shape 2,3 --strides 3,-1 --dtype bf16",
                                           recording.pages.begin()->first + 2048);
    add(i, std::array{"print", "stats", "plot", "info"}[i % 4], buffer);
  }
  return inputs;
}

}  // namespace

extern const Target commands{"commands", run, seeds};

}  // namespace tensorpeek
