#include "plugin/target/os/system.h"

#include <elf.h>
#include <fcntl.h>
#include <sched.h>
#include <sys/uio.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <fstream>
#include <iterator>

#include "formatter/base/text.h"
#include "plugin/target/os/linux/residency.h"

namespace tensorpeek {
namespace {

int64_t status_field(int64_t pid, std::string_view name) {
  std::ifstream status(fmt::format("/proc/{}/status", pid));
  for (std::string line; std::getline(status, line);) {
    if (line.starts_with(name)) return parse_integer(line.substr(name.size())).value_or(0);
  }
  return 0;
}

// GDB traces the program itself, whereas LLDB does so through a child process.
bool is_traced_by_us(int pid) {
  const int64_t tracer = status_field(pid, "TracerPid:");
  return status_field(tracer, "Tgid:") == getpid() || status_field(tracer, "PPid:") == getpid();
}

/// Returns the address of the 16 random bytes (AT_RANDOM) that the kernel gives each new program.
Address random_bytes_address(int pid) {
  std::ifstream auxv(fmt::format("/proc/{}/auxv", pid), std::ios::binary);
  for (Elf64_auxv_t entry{}; auxv.read(reinterpret_cast<char*>(&entry), sizeof entry);) {
    if (entry.a_type == AT_RANDOM) return entry.a_un.a_val;
  }
  return 0;
}

}  // namespace

std::optional<LocalProcess> LocalProcess::open(int pid, Memory& memory) {
  if (!is_traced_by_us(pid)) return std::nullopt;
  LocalProcess process;
  process.pid_ = pid;
  process.residency_ = std::make_shared<Residency>(pid);
  process.fingerprint_address_ = random_bytes_address(pid);
  const bool is_same =
      memory.read(process.fingerprint_address_, process.fingerprint_) && process.is_still_open();
  return is_same ? std::optional(process) : std::nullopt;
}

bool LocalProcess::is_still_open() const {
  decltype(fingerprint_) found{};
  const ReadRequest request{fingerprint_address_, found};
  return copy({&request, 1}) == 1 && found == fingerprint_;
}

size_t LocalProcess::read(std::span<const ReadRequest> requests) const {
  return copy(requests.first(residency_->page_in(requests)));
}

size_t LocalProcess::copy(std::span<const ReadRequest> requests) const {
  constexpr size_t batch = 256;
  size_t done = 0;
  while (done < requests.size()) {
    const size_t count = std::min(batch, requests.size() - done);
    std::array<iovec, batch> local;   // NOLINT(*-member-init): only `count` are used
    std::array<iovec, batch> remote;  // NOLINT(*-member-init)
    for (size_t i = 0; i < count; ++i) {
      const ReadRequest& request = requests[done + i];
      local[i] = {request.into.data(), request.into.size()};
      // NOLINTNEXTLINE(*-int-to-ptr): an address in the other process
      remote[i] = {reinterpret_cast<void*>(request.address), request.into.size()};
    }
    const ssize_t bytes = process_vm_readv(pid_, local.data(), count, remote.data(), count, 0);
    if (bytes < 0) return done;
    auto left = static_cast<size_t>(bytes);
    for (size_t i = 0; i < count; ++i, ++done) {
      if (left < local[i].iov_len) return done;
      left -= local[i].iov_len;
    }
  }
  return done;
}

int usable_cores() {
  cpu_set_t allowed;
  return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
}

std::vector<std::string> own_texts_at(std::span<const Address> addresses) {
  std::vector<std::string> texts;
  const int memory = open("/proc/self/mem", O_RDONLY | O_CLOEXEC);
  for (const Address address : addresses) {
    std::array<char, 257> text{};
    if (pread(memory, text.data(), text.size() - 1, static_cast<off_t>(address)) > 0)
      texts.emplace_back(text.data());
  }
  close(memory);
  return texts;
}

std::vector<std::string> own_arguments() {
  std::vector<std::string> words;
  std::ifstream line("/proc/self/cmdline");
  for (std::string word; std::getline(line, word, '\0');) words.push_back(word);
  return words;
}

bool has_amx() {
  std::ifstream processors("/proc/cpuinfo");
  const std::istream_iterator<std::string> end;
  return std::find(std::istream_iterator<std::string>(processors), end, "amx_tile") != end;
}

Result<void> check_has_agent() { return {}; }

}  // namespace tensorpeek
