// Usage: fuzzer --TARGET [LIBFUZZER_ARGUMENT]..., with absolute paths. Alone, it lists the targets.

#include <algorithm>
#include <array>
#include <cctype>
#include <cstdlib>
#include <fstream>

#include "tests/fuzz/target.h"

namespace tensorpeek {

extern const Target calibration, commands, readers, expressions, types;
extern const Target csv, gguf, npy, npz, pickle, pytorch, safetensors, shard_index, trace;

namespace {

namespace fs = std::filesystem;

constexpr std::array targets = {&expressions, &types,       &calibration, &commands, &readers,
                                &csv,         &gguf,        &npy,         &npz,      &pickle,
                                &pytorch,     &safetensors, &shard_index, &trace};
const Target* chosen = nullptr;

fs::path emptied(const fs::path& directory) {
  fs::remove_all(directory);
  fs::create_directories(directory);
  return directory;
}

void start(std::string_view argument) {
  for (const Target* target : targets) {
    if (argument == fmt::format("--{}", target->name)) chosen = target;
  }
  if (chosen == nullptr) {
    for (const Target* target : targets) fmt::print("{}\n", target->name);
    std::exit(argument.empty() ? 0 : 2);
  }
  const fs::path home = fuzz_directory() / chosen->name;
  const fs::path seeds = emptied(home / "seeds");
  int count = 0;
  for (const std::string& seed : chosen->seeds()) write_file(seeds / std::to_string(++count), seed);
  fs::current_path(emptied(home / "scratch"));
}

void run(std::string_view input) {
  chosen->run(input);
  for (const auto& file : fs::directory_iterator(".")) fs::remove(file);
}

}  // namespace

fs::path fuzz_directory() {
  const char* build = std::getenv("TENSORPEEK_BUILD");
  static const fs::path directory = fs::absolute(build != nullptr ? build : "build") / "fuzz";
  return directory;
}

void write_file(const fs::path& name, std::string_view contents) {
  std::ofstream(name, std::ios::binary) << contents;
}

void require(bool holds, std::string_view promise) {
  if (holds) return;
  fmt::print(stderr, "broken promise: {}\n", promise);
  std::abort();
}

void require_printable(std::string_view text) {
  const auto is_control = [](unsigned char c) { return c != '\n' && std::iscntrl(c) != 0; };
  require(!text.empty() && std::ranges::none_of(text, is_control), "the text is printable");
}

std::string outcome(const Result<std::string>& result) {
  require(result || !result.error().message.empty(), "an error has a message");
  return result ? *result : result.error().message;
}

}  // namespace tensorpeek

// A larger `new` is a finding, and a larger `malloc` fails, as has_room_for() expects it to.
extern "C" [[gnu::visibility("default")]] const char* __asan_default_options() {
  return "max_allocation_size_mb=128:allocator_may_return_null=1";
}

extern "C" int LLVMFuzzerInitialize(const int* count, char*** arguments) {
  tensorpeek::start(*count > 1 ? (*arguments)[1] : "");
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  tensorpeek::run({data, size});
  return 0;
}

extern "C" size_t LLVMFuzzerMutate(char* data, size_t size, size_t room);

extern "C" size_t LLVMFuzzerCustomMutator(char* data, size_t size, size_t room, unsigned seed) {
  const auto mutate = tensorpeek::chosen->mutate;
  if (mutate == nullptr || seed % 4 == 0) return LLVMFuzzerMutate(data, size, room);
  std::string input(data, size);
  std::minstd_rand random(seed);
  mutate(input, random);
  return input.copy(data, room);
}
