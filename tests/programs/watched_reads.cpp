// Preloaded into a debugger: counts its direct reads in $READS/PID, and refuses them, as a sandbox
// would, while $READS/refuse exists.

#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <fstream>
#include <string>

ssize_t process_vm_readv(pid_t pid, const iovec* local, unsigned long local_count,
                         const iovec* remote, unsigned long remote_count,
                         unsigned long flags) noexcept {
  const std::string directory = std::getenv("READS");
  if (access((directory + "/refuse").c_str(), F_OK) == 0) {
    errno = EPERM;
    return -1;
  }
  std::ofstream(directory + "/" + std::to_string(getpid()), std::ios::app) << gettid() << '\n';
  return syscall(SYS_process_vm_readv, pid, local, local_count, remote, remote_count, flags);
}
