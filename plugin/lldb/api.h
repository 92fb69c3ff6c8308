// Small aids for calling LLDB.
#pragma once

#include <dlfcn.h>

#include <string>
#include <string_view>

namespace tensorpeek {

/// A function by its mangled name, or null if this LLDB lacks it. A member takes `this` first.
template <class Signature>
Signature* lldb_function(const char* name) {
  return reinterpret_cast<Signature*>(dlsym(RTLD_DEFAULT, name));
}

/// LLDB gives null for an empty string.
inline std::string_view text_of(const char* text) { return text == nullptr ? "" : text; }

/// The name, without its directory, of the file of a line, a declaration or a module.
std::string_view file_of(const auto& place) { return text_of(place.GetFileSpec().GetFilename()); }

std::string path_of(const auto& file) {
  return std::string(text_of(file.GetDirectory())).append("/").append(text_of(file.GetFilename()));
}

}  // namespace tensorpeek
