#include "plugin/agent/system.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <unistd.h>

#include <array>

namespace tensorpeek::agent {

bool is_being_debugged() {
  std::array<char, 1024> status{};
  const int file = open("/proc/self/status", O_RDONLY | O_CLOEXEC);
  if (file < 0) return true;
  const ssize_t size = read(file, status.data(), status.size());
  close(file);
  return size <= 0 ||
         std::string_view(status.data(), size).find("TracerPid:\t0\n") == std::string_view::npos;
}

void* find_symbol(const char* library, const char* symbol) {
  // Python loads libraries privately. The handle is kept, so that the library stays loaded.
  void* handle = library != nullptr ? dlopen(library, RTLD_LAZY | RTLD_NOLOAD) : nullptr;
  void* found = dlsym(handle != nullptr ? handle : RTLD_DEFAULT, symbol);
  dlerror();  // The program must not find our error there.
  return found;
}

}  // namespace tensorpeek::agent
