#include "plugin/memory/host_memory.h"

#include <algorithm>

#include "plugin/memory/local_process.h"

namespace tensorpeek {
namespace {

constexpr Address page_size = 4096;

struct DirectRoute {
  bool tried = false;
  std::optional<LocalProcess> process;
};

struct KnownRegions : std::vector<Region> {};

std::optional<LocalProcess>& local_process(const Program& program) {
  auto& route = program.for_run().get<DirectRoute>();
  if (!std::exchange(route.tried, true) && program.info().kind == ProcessInfo::Kind::live) {
    route.process = LocalProcess::open(program.info().pid, program.debugger());
  }
  return route.process;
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
  return program.debugger().read(piece.address, piece.into) &&
         std::ranges::none_of(pages_of(piece),
                              [&](const Piece& page) { return is_false_zeros(program, page); });
}

/// How many of the pieces, from the first, were read whole.
size_t read_leading(const Program& program, std::span<const Piece> pieces) {
  if (auto& process = local_process(program)) {
    if (const auto count = process->read(pieces)) return *count;
    process.reset();
  }
  const auto is_read = [&](const Piece& piece) { return read_through_debugger(program, piece); };
  return std::ranges::find_if_not(pieces, is_read) - pieces.begin();
}

void read_each(const Program& program, std::span<const Piece> pieces, const auto& on_failure) {
  while (!(pieces = pieces.subspan(read_leading(program, pieces))).empty()) {
    on_failure(pieces.front());
    pieces = pieces.subspan(1);
  }
}

}  // namespace

std::vector<Hole> read_host_memory(const Program& program, std::span<const Piece> pieces) {
  std::vector<Hole> holes;
  read_each(program, pieces, [&](const Piece& failed) {
    read_each(program, pages_of(failed), [&](const Piece& page) {
      if (holes.empty() || holes.back().end != page.address)
        holes.push_back({page.address, page.address});
      holes.back().end += page.into.size();
    });
  });
  return holes;
}

bool is_read_directly(const Program& program) { return local_process(program).has_value(); }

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
