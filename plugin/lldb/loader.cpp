// What `plugin load` opens. The plugin does not link liblldb, so that one binary serves every
// version; but under `import lldb` the library's symbols are private. This makes them public, and
// only then loads the part that uses them.

#include <dlfcn.h>

#include <cstdio>
#include <filesystem>

// This is bool lldb::PluginInitialize(lldb::SBDebugger), whose argument is passed by address. As
// the name of a C function, it gets the underscore that Mach-O adds and that dlsym expects there.
extern "C" [[gnu::visibility("default")]] bool _ZN4lldb16PluginInitializeENS_10SBDebuggerE(
    void* debugger) try {
  Dl_info liblldb{};
  Dl_info loader{};
  static const char anchor = 0;
  if (dladdr(__builtin_return_address(0), &liblldb) == 0 || dladdr(&anchor, &loader) == 0)
    return false;
  dlopen(liblldb.dli_fname, RTLD_NOLOAD | RTLD_GLOBAL | RTLD_LAZY);

  const auto directory = std::filesystem::canonical(loader.dli_fname).parent_path();
  void* host = dlopen((directory / "libtensorpeek_host.so").c_str(), RTLD_NOW | RTLD_LOCAL);
  void* start = host == nullptr ? nullptr : dlsym(host, "tensorpeek_start");
  if (start == nullptr) {
    std::fprintf(stderr, "tensorpeek needs LLDB 14 or later, and all of its own files: %s\n",
                 dlerror());
    return false;
  }
  return reinterpret_cast<bool (*)(void*, const char*)>(start)(debugger, directory.c_str());
} catch (const std::exception& exception) {
  std::fprintf(stderr, "tensorpeek: %s\n", exception.what());
  return false;
}
