// What the layouts of libtorch's classes owe to the standard library that it was built with.
#pragma once

#include <span>
#include <string>

#include "plugin/target/program.h"

namespace tensorpeek {

struct StandardSizes {
  Address unordered_map, string;
};

/// Returns the sizes that this libtorch may have. libstdc++ has two kinds of string.
std::span<const StandardSizes> torch_standard_sizes(const Program& program);

/// Returns the first `limit` characters of one of libtorch's `std::string`s.
Result<std::string> torch_string_at(const Program& program, Address string, size_t limit);

}  // namespace tensorpeek
