// Memory whose bytes a debugger may take from somewhere else. The argument is a file to map.

#include <fcntl.h>
#include <linux/userfaultfd.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <Eigen/Core>
#include <cstdlib>

Eigen::Vector2d traced(1, 2);
alignas(4096) float undumped[1024] = {1, 2};
const float constants[] = {5, 6};

void step() {
  traced.array() += 100;  // break: step
}

/// Its second page is to be supplied on demand, by a thread that this program never starts.
float* paged_on_demand() {
  auto* pages = static_cast<float*>(
      mmap(nullptr, 8192, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  pages[1023] = 7;
  const int handler = static_cast<int>(syscall(SYS_userfaultfd, O_CLOEXEC));
  uffdio_api api{UFFD_API};
  uffdio_register range{{reinterpret_cast<uintptr_t>(pages), 8192}, UFFDIO_REGISTER_MODE_MISSING};
  const bool works =
      ioctl(handler, UFFDIO_API, &api) == 0 && ioctl(handler, UFFDIO_REGISTER, &range) == 0;
  return works ? pages : nullptr;
}

int main(int argc, char** argv) {
  const int file = open(argv[1], O_RDONLY);
  auto* weights = static_cast<float*>(mmap(nullptr, 8192, PROT_READ, MAP_SHARED, file, 0));
  auto* edited =
      static_cast<float*>(mmap(nullptr, 8192, PROT_READ | PROT_WRITE, MAP_PRIVATE, file, 0));
  edited[0] = undumped[0] = 9;
  madvise(undumped, sizeof undumped, MADV_DONTDUMP);
  if (argc > 2) std::abort();
  step();
  step();
  float* lazy = paged_on_demand();
  return lazy == nullptr ? 1 : 0;  // break: main
}
