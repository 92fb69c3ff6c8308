// Diverts calls that go through the dynamic linker's tables, so that no code is changed.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace tensorpeek::agent {

/// Sends every loaded module's calls of `symbol`, which is at `original`, to `replacement`. Returns
/// whether the library that defines it also has such calls, which it otherwise makes directly.
bool divert_calls(std::string_view symbol, void* original, void* replacement);

/// This number changes whenever a library is loaded.
uint64_t libraries_loaded();

/// Returns the path of the first loaded library whose file name starts so, or an empty string.
std::string loaded_library(std::string_view start);

}  // namespace tensorpeek::agent
