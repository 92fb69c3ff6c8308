#include "plugin/memory/host_memory.h"

#include <algorithm>

namespace tensorpeek {
namespace {

struct DirectRoute {
  bool tried = false;
  std::optional<LocalProcess> process;
};

struct RouteChecked {
  bool done = false;
};

struct KnownRegions : std::vector<Region> {};

const std::optional<LocalProcess>& local_process(const Program& program) {
  auto& [tried, process] = program.for_run().get<DirectRoute>();
  if (std::exchange(program.for_moment().get<RouteChecked>().done, true)) return process;
  if (process && !process->is_still_open()) process.reset();
  if (!std::exchange(tried, true) && program.info().kind == ProcessInfo::Kind::live)
    process = LocalProcess::open(program.info().pid, program.debugger());
  return process;
}

std::vector<Piece> pages_of(const Piece& piece) {
  std::vector<Piece> pages;
  for (size_t done = 0; done < piece.into.size(); done += pages.back().into.size()) {
    const Address address = piece.address + done;
    const size_t size = std::min(page_size - (address % page_size), piece.into.size() - done);
    pages.push_back({address, piece.into.subspan(done, size)});
  }
  return pages;
}

// A debugger reads some memory that has no contents as zeros, so zeros are checked against the map.
bool is_false_zeros(const Program& program, const Piece& page) {
  if (std::ranges::any_of(page.into, [](std::byte byte) { return byte != std::byte{}; }))
    return false;
  const auto region = region_at(program, page.address);
  return region && !region->has_contents;
}

bool read_through_debugger(const Program& program, const Piece& piece) {
  if (piece.into.empty()) return true;  // GDB 14 and later take that for a mistake
  return program.debugger().read(piece.address, piece.into) &&
         std::ranges::none_of(pages_of(piece),
                              [&](const Piece& page) { return is_false_zeros(program, page); });
}

/// `read_leading` gives how many of the pieces, from the first, it has read whole.
std::vector<Hole> read_around_holes(std::span<const Piece> pieces, const auto& read_leading) {
  const auto read_each = [&](std::span<const Piece> rest, const auto& on_failure) {
    for (; !(rest = rest.subspan(read_leading(rest))).empty(); rest = rest.subspan(1))
      on_failure(rest.front());
  };
  std::vector<Hole> holes;
  read_each(pieces, [&](const Piece& failed) {
    read_each(pages_of(failed), [&](const Piece& page) {
      if (holes.empty() || holes.back().end != page.address)
        holes.push_back({page.address, page.address});
      holes.back().end += page.into.size();
    });
  });
  return holes;
}

}  // namespace

HostMemory::HostMemory(const Program& program)
    : program_(program), process_(local_process(program)) {}

std::vector<Hole> HostMemory::read(std::span<const Piece> pieces) const {
  return read_around_holes(pieces, [&](std::span<const Piece> rest) -> size_t {
    if (process_) return process_->read(rest);
    const auto is_read = [&](const Piece& piece) { return read_through_debugger(program_, piece); };
    return std::ranges::find_if_not(rest, is_read) - rest.begin();
  });
}

std::optional<Region> region_at(const Program& program, Address address) {
  auto& known = program.for_moment().get<KnownRegions>();
  for (const Region& region : known) {
    if (address >= region.begin && address < region.end) return region;
  }
  auto region = program.debugger().region_at(address);
  if (region) known.push_back(*region);
  return region;
}

}  // namespace tensorpeek
