// Reads and writes memory through GDB, and parses its memory map, which GDB gives only as text.

#include "plugin/gdb/api.h"
#include "plugin/gdb/gdb_debugger.h"
#include "plugin/gdb/parsing.h"

namespace tensorpeek {
namespace {

/// Parses a line of `info proc mappings`: begin, end, size, offset, any permissions, and the file.
std::optional<Region> parse_mapping(std::string_view line) {
  const auto range = take_range(line, " ");
  if (!range || !take_hex(line) || !take_hex(line)) return std::nullopt;
  line = trim(line);
  if (line.size() < 4 || !has_only(line.substr(0, 4), "rwxps-"))
    return Region{*range, true, std::string(line)};
  return Region{*range, line[0] == 'r', std::string(trim(line.substr(4))), line[1] == 'w'};
}

struct MemoryMap {
  ProcessInfo process;
  std::vector<Region> regions;
  std::optional<CoreFile> core;  // without its sections
};

/// Parses a line of `maint info sections`: `[2] 0x1000->0x2000 at 0x400: load1 ALLOC HAS_CONTENTS`.
void add_core_segment(std::string_view line, std::vector<Region>& regions, CoreFile& core) {
  const auto range = skip_past(line, "]") ? take_range(line, "->") : std::nullopt;
  const auto offset = skip(line, " at") ? take_hex(line) : std::nullopt;
  if (!range || !offset || !skip(line, ": load")) return;
  const bool is_dumped = has_text(line, "HAS_CONTENTS");
  regions.push_back({*range, is_dumped, "", !has_text(line, "READONLY")});
  if (is_dumped) core.dumped.push_back({*range, *offset});
}

/// In a core file, `info proc mappings` lists only the mapped files, and the segments give the
/// rest.
void add_core_file(MemoryMap& map) {
  const std::string sections = output_of("maint info sections ALLOC");
  std::string_view rest = sections;
  if (!skip_past(rest, "Core file:")) return;
  CoreFile& core = map.core.emplace();
  if (skip_past(rest, "`"))
    core.path = rest.substr(0, rest.substr(0, rest.find('\n')).rfind("', "));
  for (Region& mapping : map.regions) {
    core.mapped_files.push_back(mapping);
    mapping.is_writable = false;  // The segment at the same address reports that.
  }
  for (const std::string_view line : split_lines(rest)) add_core_segment(line, map.regions, core);
}

const MemoryMap& current_memory_map() {
  static std::optional<MemoryMap> cached;
  const ProcessInfo process = gdb_state().control.process();
  if (cached && cached->process == process) return *cached;
  MemoryMap map{process};
  const std::string mappings = output_of("info proc mappings");
  for (const std::string_view line : split_lines(mappings)) {
    if (auto region = parse_mapping(line)) map.regions.push_back(std::move(*region));
  }
  if (process.kind == ProcessInfo::Kind::core) add_core_file(map);
  return cached.emplace(std::move(map));
}

}  // namespace

Processor GdbMemory::processor() {
  const std::string name = gdb().call("selected_inferior").call("architecture").call("name").text();
  if (name.starts_with("aarch64")) return Processor::arm64;
  return name.starts_with("i386:x86-64") ? Processor::x86_64 : Processor::other;
}

bool GdbMemory::read(Address address, std::span<std::byte> into) {
  const auto buffer = attempt(
      [&] { return gdb().call("selected_inferior").call("read_memory", address, into.size()); });
  if (buffer) buffer->copy_to(into);
  return buffer.has_value();
}

bool GdbMemory::write(Address address, std::span<const std::byte> bytes) {
  return attempt(
             [&] { return gdb().call("selected_inferior").call("write_memory", address, bytes); })
      .has_value();
}

std::optional<Region> GdbMemory::region_at(Address address) {
  for (const Region& region : current_memory_map().regions) {
    if (region.contains(address)) return region;
  }
  return std::nullopt;
}

std::vector<Region> GdbMemory::regions() { return current_memory_map().regions; }

std::optional<CoreFile> GdbMemory::core_file() {
  std::optional<CoreFile> core = current_memory_map().core;
  if (!core) return core;
  // Each line is like `0x1000 - 0x2000 is .text in FILE`. The core's own segments are named
  // `loadN`.
  const std::string files = output_of("info files");
  for (std::string_view line : split_lines(files)) {
    const auto range = take_range(line, " - ");
    if (range && skip(line, " is ") && !line.starts_with("load"))
      core->sections.push_back({*range, std::string(line.substr(0, line.find(' ')))});
  }
  return core;
}

DeviceDebugger* GdbMemory::device_debugger() { return cuda_gdb(); }

}  // namespace tensorpeek
