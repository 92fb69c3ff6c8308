// This system layer needs only POSIX. All of the program's memory is read through the debugger.

#include "plugin/target/os/system.h"

#include <unistd.h>

#include <algorithm>
#include <thread>

#ifdef __x86_64__
#include <cpuid.h>
#endif

namespace tensorpeek {
namespace {

std::span<char*> command_line;

// These two loaders pass the arguments of `main` to a library's constructors. Others may not.
#if defined(__APPLE__) || defined(__GLIBC__)
[[gnu::constructor]] void note_command_line(int count, char** words) {
  command_line = {words, static_cast<size_t>(count)};
}
#endif

/// Copies the debugger's own bytes through a pipe, so that a bad address fails and does not crash.
bool copy_through(const std::array<int, 2>& ends, Address address, std::span<char> into) {
  // NOLINTNEXTLINE(*-int-to-ptr): the kernel checks it
  const ssize_t count = write(ends[1], reinterpret_cast<const void*>(address), into.size());
  return count > 0 && read(ends[0], into.data(), count) == std::ssize(into);
}

}  // namespace

std::optional<LocalProcess> LocalProcess::open(int /*pid*/, Memory& /*memory*/) {
  return std::nullopt;
}

bool LocalProcess::is_still_open() const { return false; }

size_t LocalProcess::read(std::span<const ReadRequest> /*requests*/) const { return 0; }

int usable_cores() { return std::max(static_cast<int>(std::thread::hardware_concurrency()), 1); }

std::vector<std::string> own_arguments() { return {command_line.begin(), command_line.end()}; }

std::vector<std::string> own_texts_at(std::span<const Address> addresses) {
  std::vector<std::string> texts;
  std::array<int, 2> ends{};
  if (pipe(ends.data()) != 0) return texts;
  for (const Address address : addresses) {
    std::array<char, 257> buffer{};
    const std::span text(buffer.data(), buffer.size() - 1);
    // The string may end just before a page that is not mapped.
    const size_t in_page = std::min<size_t>(text.size(), page_size - (address % page_size));
    if (!copy_through(ends, address, text.first(in_page))) continue;
    if (in_page < text.size()) copy_through(ends, address + in_page, text.subspan(in_page));
    texts.emplace_back(buffer.data());
  }
  for (const int end : ends) close(end);
  return texts;
}

bool has_amx() {
#ifdef __x86_64__
  constexpr unsigned amx_tile = 1U << 24U;
  unsigned unused = 0;
  unsigned features = 0;
  __get_cpuid_count(7, 0, &unused, &unused, &unused, &features);
  return (features & amx_tile) != 0;
#else
  return false;
#endif
}

Result<void> check_has_agent() {
  return fail(
      "only tensorpeek's build for Linux can observe operators: "
      "use 'tensor break', or 'tensor list --nonfinite' at a stop");
}

}  // namespace tensorpeek
