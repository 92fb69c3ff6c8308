#include "plugin/target/memory/host_memory.h"

#include <algorithm>

#include "plugin/target/machine/processor.h"
#include "plugin/target/memory/core_contents.h"

namespace tensorpeek {
namespace {

struct DirectRoute {
  bool tried = false;
  std::optional<LocalProcess> process;
};

struct RouteChecked {
  bool done = false;
};

const std::optional<LocalProcess>& local_process(const Program& program) {
  auto& [tried, process] = program.until_exit().get<DirectRoute>();
  if (std::exchange(program.until_resume().get<RouteChecked>().done, true)) return process;
  if (process && !process->is_still_open()) process.reset();
  if (!std::exchange(tried, true) && program.info().kind == ProcessInfo::Kind::live)
    process = LocalProcess::open(program.info().pid, program.memory());
  return process;
}

std::vector<ReadRequest> split_by_page(const ReadRequest& request) {
  std::vector<ReadRequest> pages;
  for (size_t done = 0; done < request.into.size(); done += pages.back().into.size()) {
    const Address address = request.address + done;
    const size_t size =
        std::min<size_t>(page_size - (address % page_size), request.into.size() - done);
    pages.push_back({address, request.into.subspan(done, size)});
  }
  return pages;
}

bool read_through_debugger(const Program& program, const ReadRequest& request) {
  if (request.into.empty()) return true;  // GDB 14 and later reject an empty read.
  return !is_lost(program, {request.address, request.address + request.into.size()}) &&
         program.memory().read(request.address, request.into) &&
         std::ranges::none_of(split_by_page(request), [&](const ReadRequest& page) {
           return is_false_zeros(program, page);
         });
}

/// `read_leading` returns how many leading requests it has read in full. A request that fails is
/// retried page by page.
std::vector<Hole> read_around_holes(std::span<const ReadRequest> requests,
                                    const auto& read_leading) {
  const auto read_each = [&](std::span<const ReadRequest> rest, const auto& on_failure) {
    for (; !(rest = rest.subspan(read_leading(rest))).empty(); rest = rest.subspan(1))
      on_failure(rest.front());
  };
  std::vector<Hole> holes;
  read_each(requests, [&](const ReadRequest& failed) {
    read_each(split_by_page(failed), [&](const ReadRequest& page) {
      if (holes.empty() || holes.back().end != page.address)
        holes.push_back({page.address, page.address});
      holes.back().end += page.into.size();
    });
  });
  return holes;
}

}  // namespace

HostMemory::HostMemory(const Program& program)
    : program_(program), process_(local_process(program)), address_mask_(address_mask(program)) {}

std::vector<Hole> HostMemory::read(std::span<const ReadRequest> requests) const {
  return read_around_holes(requests, [&](std::span<const ReadRequest> rest) -> size_t {
    std::vector<ReadRequest> without_tags;
    if (std::ranges::any_of(rest, [&](const auto& one) { return one.address > address_mask_; })) {
      for (const auto& [address, into] : rest)
        without_tags.push_back({address & address_mask_, into});
      rest = without_tags;
    }
    if (process_) return process_->read(rest);
    const auto is_read = [&](const ReadRequest& request) {
      return read_from_core_file(program_, request) || read_through_debugger(program_, request);
    };
    return std::ranges::find_if_not(rest, is_read) - rest.begin();
  });
}

}  // namespace tensorpeek
