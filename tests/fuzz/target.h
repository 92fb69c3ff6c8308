// What libFuzzer is aimed at. Any input must give text or an error: no crash, exception, endless
// loop or huge allocation.
#pragma once

#include <filesystem>
#include <random>
#include <string>
#include <string_view>
#include <vector>

#include "formatter/base/error.h"

namespace tensorpeek {

struct Target {
  std::string_view name;
  void (*run)(std::string_view input);
  std::vector<std::string> (*seeds)();
  /// If set, it takes turns with libFuzzer's own ways to change an input.
  void (*mutate)(std::string& input, std::minstd_rand& random) = nullptr;
};

/// `fuzz` in the build directory.
std::filesystem::path fuzz_directory();

/// Each run starts in an empty working directory, for files such as this.
void write_file(const std::filesystem::path& name, std::string_view contents);

/// Stops with a finding, unless the promise holds.
void require(bool holds, std::string_view promise);

/// Nothing that a program or file holds may reach the terminal as a control character.
void require_printable(std::string_view text);

/// Gives the text, or the error. An error must say something.
std::string outcome(const Result<std::string>& result);

}  // namespace tensorpeek
