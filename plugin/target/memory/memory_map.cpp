#include "plugin/target/memory/memory_map.h"

#include <sys/stat.h>

#include <algorithm>

#include "plugin/target/machine/processor.h"

namespace tensorpeek {
namespace {

struct KnownRegions : std::vector<Region> {};
/// The ranges are disjoint and sorted.
struct LostRanges : std::optional<std::vector<AddressRange>> {};

/// Finds what a truncated core file has lost. The debugger would show the program's initial values.
void add_truncated(const CoreFile& core, std::vector<AddressRange>& lost) {
  struct stat status{};
  if (stat(core.path.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) return;
  const auto file_size = static_cast<uint64_t>(status.st_size);
  for (const CoreFile::Segment& segment : core.dumped) {
    const uint64_t present = file_size - std::min(segment.file_offset, file_size);
    if (present < segment.size()) lost.push_back({segment.begin + present, segment.end});
  }
}

bool is_constant_section(std::string_view name) {
  const std::string_view family = name.substr(0, name.find('.', 1));
  const bool is_data = family == ".data" || family == ".ldata";
  if (is_data) return name.substr(family.size()).starts_with(".rel.ro");
  return family != ".bss" && family != ".lbss";
}

/// Finds the mapped data that the core file leaves out. The debugger would show what the mapped
/// file holds today. Constant sections are trusted, as all debugging relies on the program's
/// binaries.
void add_left_to_files(const CoreFile& core, std::vector<AddressRange>& lost) {
  std::vector<AddressRange> trusted(core.dumped.begin(), core.dumped.end());
  for (const CoreFile::Section& section : core.sections) {
    if (is_constant_section(section.name)) trusted.push_back(section);
  }
  std::ranges::sort(trusted, {}, &AddressRange::begin);
  for (AddressRange rest : core.mapped_files) {
    for (const AddressRange& range : trusted) {
      if (!range.overlaps(rest)) continue;
      if (rest.begin < range.begin) lost.push_back({rest.begin, range.begin});
      rest.begin = range.end;
    }
    if (rest.begin < rest.end) lost.push_back(rest);
  }
}

std::vector<AddressRange> find_lost_ranges(Memory& memory) {
  std::vector<AddressRange> lost;
  if (const auto core = memory.core_file()) {
    add_truncated(*core, lost);
    add_left_to_files(*core, lost);
  }
  std::ranges::sort(lost, {}, &AddressRange::begin);
  return lost;
}

}  // namespace

std::optional<Region> region_at(const Program& program, Address address) {
  address = untagged(program, address);
  auto& known = program.until_resume().get<KnownRegions>();
  for (const Region& region : known) {
    if (region.contains(address)) return region;
  }
  auto region = program.memory().region_at(address);
  if (region) known.push_back(*region);
  return region;
}

std::vector<Region> searchable_regions(const Program& program) {
  // A sanitizer reserves terabytes for its shadow, and reading them would fill the page tables.
  constexpr size_t largest_heap = size_t{1} << 40;
  std::vector<Region> regions = program.memory().regions();
  std::erase_if(regions, [](const Region& region) {
    // Reading a device's mapping could have side effects, and no heap is in one.
    return !region.is_writable || !region.has_contents || region.file.starts_with("/dev/") ||
           region.size() >= largest_heap;
  });
  return regions;
}

bool is_lost(const Program& program, const AddressRange& range) {
  if (program.info().kind != ProcessInfo::Kind::core) return false;
  auto& lost = program.until_library_change().get<LostRanges>();
  if (!lost) lost.emplace(find_lost_ranges(program.memory()));
  const Address begin = untagged(program, range.begin);
  const auto next = std::ranges::upper_bound(*lost, begin, {}, &AddressRange::end);
  return next != lost->end() && next->begin < begin + range.size();
}

bool is_false_zeros(const Program& program, const ReadRequest& page) {
  if (std::ranges::any_of(page.into, [](std::byte byte) { return byte != std::byte{}; }))
    return false;
  const auto region = region_at(program, page.address);
  return region && !region->has_contents;
}

}  // namespace tensorpeek
