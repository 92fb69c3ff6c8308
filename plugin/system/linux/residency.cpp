#include "plugin/system/linux/residency.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <future>

#include "plugin/memory/quiet_thread.h"

namespace tensorpeek {
namespace {

constexpr uint64_t is_present = uint64_t{1} << 63;  // in an entry of /proc/PID/pagemap
constexpr size_t most_entries = 512;
constexpr std::chrono::seconds patience{2};

const Address system_page = sysconf(_SC_PAGESIZE);

int open_for(int pid, std::string_view name) {
  return open(fmt::format("/proc/{}/{}", pid, name).c_str(), O_RDONLY | O_CLOEXEC);
}

/// The numbers of the pages that a piece lies in.
Extent pages_of(const Piece& piece) {
  const Address first = piece.address / system_page;
  const Address count =
      ((piece.address % system_page) + piece.into.size() + system_page - 1) / system_page;
  return {first, piece.into.empty() ? first : first + count};
}

/// The end of the pages from `first` on that are worth asking about at once.
Address end_of_window(Address first, std::span<const Piece> pieces) {
  Address end = first + 1;
  for (const Piece& piece : pieces) {
    const Extent pages = pages_of(piece);
    if (pages.end <= first || pages.begin > end + (most_entries / 8)) break;
    end = std::max(end, pages.end);
    if (end >= first + most_entries) return first + most_entries;
  }
  return end;
}

}  // namespace

struct Residency::Files {
  explicit Files(int pid) : pagemap(open_for(pid, "pagemap")), memory(open_for(pid, "mem")) {}
  ~Files() {
    close(pagemap);
    close(memory);
  }
  Files(const Files&) = delete;
  Files& operator=(const Files&) = delete;

  int pagemap, memory;
  std::atomic<bool> is_stuck = false;
};

Residency::Residency(int pid) : files_(std::make_shared<Files>(pid)) {}

std::vector<Extent> Residency::absent_pages(std::span<const Piece> pieces) const {
  std::vector<Extent> absent;
  std::array<uint64_t, most_entries> entries;  // NOLINT(*-member-init): only the window is used
  Extent window;
  for (; !pieces.empty(); pieces = pieces.subspan(1)) {
    const Extent pages = pages_of(pieces.front());
    for (Address page = pages.begin; page < pages.end; ++page) {
      if (!window.contains(page)) {
        window = {page, end_of_window(page, pieces)};
        std::fill_n(entries.begin(), window.size(), 0);
        const ssize_t count =
            pread(files_->pagemap, entries.data(), window.size() * sizeof entries[0],
                  static_cast<off_t>(page * sizeof entries[0]));
        if (count == 0)
          return absent;  // it is past the highest address, where a read fails at once
      }
      if ((entries[page - window.begin] & is_present) != 0) continue;
      if (absent.empty() || absent.back().end != page) absent.push_back({page, page});
      ++absent.back().end;
    }
  }
  return absent;
}

// A read of /proc/PID/mem fails where userfaultfd would wait. It does wait for a file system, so it
// runs on a thread that can be left behind.
std::optional<Address> Residency::load(const std::vector<Extent>& pages) const {
  if (files_->is_stuck) return pages.front().begin;
  const auto reached = std::make_shared<std::atomic<Address>>(pages.front().begin);
  std::packaged_task<bool()> task([files = files_, pages, reached] {
    const auto loads = [&](const Extent& extent) {
      std::array<std::byte, 64 << 10> unused;  // NOLINT(*-member-init)
      for (Address at = extent.begin * system_page; (*reached = at / system_page) < extent.end;) {
        const size_t size = std::min<size_t>(unused.size(), (extent.end * system_page) - at);
        const ssize_t count = pread(files->memory, unused.data(), size, static_cast<off_t>(at));
        if (count <= 0) return false;
        at += count;
      }
      return true;
    };
    const bool is_loaded = std::ranges::all_of(pages, loads);
    files->is_stuck = false;
    return is_loaded;
  });
  std::future<bool> outcome = task.get_future();
  std::thread thread = start_quiet_thread(std::move(task));
  if (!thread.joinable()) return pages.front().begin;
  thread.detach();
  for (Address before = *reached; outcome.wait_for(patience) == std::future_status::timeout;
       before = *reached) {
    if (*reached != before) continue;
    files_->is_stuck = true;
    return before;
  }
  return outcome.get() ? std::nullopt : std::optional(reached->load());
}

size_t Residency::bring_in(std::span<const Piece> pieces) const {
  // A system without these files, such as gVisor, has no userfaultfd either.
  if (files_->pagemap < 0 || files_->memory < 0) return pieces.size();
  const std::vector<Extent> absent = absent_pages(pieces);
  const std::optional<Address> failed = absent.empty() ? std::nullopt : load(absent);
  if (!failed) return pieces.size();
  return std::ranges::find_if(
             pieces, [&](const Piece& piece) { return pages_of(piece).contains(*failed); }) -
         pieces.begin();
}

}  // namespace tensorpeek
