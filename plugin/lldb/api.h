// Small aids for calling LLDB.
#pragma once

#include <dlfcn.h>
#include <lldb/API/SBDebugger.h>

#include <charconv>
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

/// Returns 0 unless the text has the label, with a number after it.
inline int number_after(std::string_view text, std::string_view label) {
  int number = 0;
  if (const size_t at = text.find(label); at != std::string_view::npos)
    std::from_chars(text.data() + at + label.size(), text.data() + text.size(), number);
  return number;
}

/// Returns LLVM's major version, or 0 for Apple's LLDB, which is numbered in another way.
inline int lldb_version() {
  return number_after(lldb::SBDebugger::GetVersionString(), "lldb version ");
}

/// Returns the file name, without its directory, of a line, a declaration or a module.
std::string_view file_of(const auto& owner) { return text_of(owner.GetFileSpec().GetFilename()); }

std::string path_of(const auto& file) {
  return std::string(text_of(file.GetDirectory())).append("/").append(text_of(file.GetFilename()));
}

}  // namespace tensorpeek
