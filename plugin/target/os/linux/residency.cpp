#include "plugin/target/os/linux/residency.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <future>

#include "plugin/target/memory/quiet_thread.h"

namespace tensorpeek {
namespace {

constexpr uint64_t is_present = uint64_t{1} << 63;  // in an entry of /proc/PID/pagemap
constexpr size_t max_pagemap_entries = 512;
constexpr std::chrono::seconds stall_timeout{2};

const Address system_page = sysconf(_SC_PAGESIZE);

int open_for(int pid, std::string_view name) {
  return open(fmt::format("/proc/{}/{}", pid, name).c_str(), O_RDONLY | O_CLOEXEC);
}

/// Returns the range of page numbers that a request touches.
AddressRange pages_of(const ReadRequest& request) {
  const Address first = request.address / system_page;
  const Address count =
      ((request.address % system_page) + request.into.size() + system_page - 1) / system_page;
  return {first, request.into.empty() ? first : first + count};
}

/// Returns the end of the range of pages, from `first`, to look up in one read of the pagemap.
Address end_of_window(Address first, std::span<const ReadRequest> requests) {
  Address end = first + 1;
  for (const ReadRequest& request : requests) {
    const AddressRange pages = pages_of(request);
    if (pages.end <= first || pages.begin > end + (max_pagemap_entries / 8)) break;
    end = std::max(end, pages.end);
    if (end >= first + max_pagemap_entries) return first + max_pagemap_entries;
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

std::vector<AddressRange> Residency::absent_pages(std::span<const ReadRequest> requests) const {
  std::vector<AddressRange> absent;
  // NOLINTNEXTLINE(*-member-init): only the window is used
  std::array<uint64_t, max_pagemap_entries> entries;
  AddressRange window;
  for (; !requests.empty(); requests = requests.subspan(1)) {
    const AddressRange pages = pages_of(requests.front());
    for (Address page = pages.begin; page < pages.end; ++page) {
      if (!window.contains(page)) {
        window = {page, end_of_window(page, requests)};
        std::fill_n(entries.begin(), window.size(), 0);
        const ssize_t count =
            pread(files_->pagemap, entries.data(), window.size() * sizeof entries[0],
                  static_cast<off_t>(page * sizeof entries[0]));
        // The page is beyond the address space, so reading it fails without blocking.
        if (count == 0) return absent;
      }
      if ((entries[page - window.begin] & is_present) != 0) continue;
      if (absent.empty() || absent.back().end != page) absent.push_back({page, page});
      ++absent.back().end;
    }
  }
  return absent;
}

// This reads /proc/PID/mem, which fails where userfaultfd would block. It can still block on a file
// system, so it runs on a thread that can be abandoned.
std::optional<Address> Residency::load(const std::vector<AddressRange>& pages) const {
  if (files_->is_stuck) return pages.front().begin;
  const auto reached = std::make_shared<std::atomic<Address>>(pages.front().begin);
  std::packaged_task<bool()> task([files = files_, pages, reached] {
    const auto loads = [&](const AddressRange& range) {
      std::array<std::byte, 64 << 10> unused;  // NOLINT(*-member-init)
      for (Address at = range.begin * system_page; at / system_page < range.end;) {
        *reached = at / system_page;
        const size_t size = std::min<size_t>(unused.size(), (range.end * system_page) - at);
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
  for (Address before = *reached; outcome.wait_for(stall_timeout) == std::future_status::timeout;
       before = *reached) {
    if (*reached != before) continue;
    files_->is_stuck = true;
    return before;
  }
  return outcome.get() ? std::nullopt : std::optional(reached->load());
}

size_t Residency::page_in(std::span<const ReadRequest> requests) const {
  // A system without these files, such as gVisor, has no userfaultfd either.
  if (files_->pagemap < 0 || files_->memory < 0) return requests.size();
  const std::vector<AddressRange> absent = absent_pages(requests);
  const std::optional<Address> failed = absent.empty() ? std::nullopt : load(absent);
  if (!failed) return requests.size();
  return std::ranges::find_if(
             requests,
             [&](const ReadRequest& request) { return pages_of(request).contains(*failed); }) -
         requests.begin();
}

}  // namespace tensorpeek
