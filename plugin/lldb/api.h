// Small aids for calling LLDB.
#pragma once

#include <dlfcn.h>

#include <string>
#include <string_view>

namespace tensorpeek {

/// Finds a function by its mangled name, or returns null if this LLDB lacks it. A method takes
/// `this` first.
template <class Signature>
Signature* lldb_function(const char* name) {
  return reinterpret_cast<Signature*>(dlsym(RTLD_DEFAULT, name));
}

/// LLDB gives null for an empty string.
inline std::string_view text_of(const char* text) { return text == nullptr ? "" : text; }

/// Returns the file name, without its directory, of a line, a declaration or a module.
std::string_view file_of(const auto& owner) { return text_of(owner.GetFileSpec().GetFilename()); }

std::string path_of(const auto& file) {
  return std::string(text_of(file.GetDirectory())).append("/").append(text_of(file.GetFilename()));
}

}  // namespace tensorpeek
