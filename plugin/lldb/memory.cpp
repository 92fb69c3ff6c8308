// Reads and writes memory through LLDB, and reports its memory map.

#include <lldb/API/SBData.h>
#include <lldb/API/SBDebugger.h>
#include <lldb/API/SBMemoryRegionInfo.h>
#include <lldb/API/SBMemoryRegionInfoList.h>
#include <lldb/API/SBSection.h>
#include <lldb/API/SBStringList.h>

#include "plugin/lldb/api.h"
#include "plugin/lldb/lldb_debugger.h"

namespace tensorpeek {
namespace {

Region to_region(lldb::SBMemoryRegionInfo& info) {
  return {{info.GetRegionBase(), info.GetRegionEnd()},
          info.IsReadable(),
          std::string(text_of(info.GetName())),
          info.IsWritable()};
}

/// LLDB keeps a copy of each long read from a debug server until the program resumes, and a write
/// does not drop every copy that it makes stale. So such a read goes around LLDB's cache.
size_t read_from(lldb::SBProcess& process, Address address, std::span<std::byte> into) {
  constexpr size_t cache_line_bytes = 512;
  constexpr const char* setting = "target.process.disable-memory-cache";
  lldb::SBError error;
  const auto read = [&] { return process.ReadMemory(address, into.data(), into.size(), error); };
  if (into.size() <= cache_line_bytes || text_of(process.GetPluginName()) != "gdb-remote")
    return read();

  const char* debugger = process.GetTarget().GetDebugger().GetInstanceName();
  const lldb::SBStringList before = lldb::SBDebugger::GetInternalVariableValue(setting, debugger);
  lldb::SBDebugger::SetInternalVariable(setting, "true", debugger);
  const size_t count = read();
  if (text_of(before.GetStringAtIndex(0)) != "true")
    lldb::SBDebugger::SetInternalVariable(setting, "false", debugger);
  return count;
}

}  // namespace

Processor LldbMemory::processor() {
  const std::string_view triple = text_of(target_.GetTriple());
  if (triple.starts_with("aarch64") || triple.starts_with("arm64")) return Processor::arm64;
  return triple.starts_with("x86_64") ? Processor::x86_64 : Processor::other;
}

bool LldbMemory::read(Address address, std::span<std::byte> into) {
  // A read ends early where one segment of a core file meets the next.
  while (!into.empty()) {
    const size_t count = read_from(process_, address, into);
    if (count == 0) break;
    address += count;
    into = into.subspan(count);
  }
  if (into.empty()) return true;

  // A core file leaves out what is read-only in the program's files.
  lldb::SBAddress resolved = target_.ResolveLoadAddress(address);
  lldb::SBSection section = resolved.GetSection();
  if (!section.IsValid() || (section.GetPermissions() & lldb::ePermissionsWritable) != 0)
    return false;
  lldb::SBData data = section.GetSectionData(resolved.GetOffset(), into.size());
  lldb::SBError error;
  return data.ReadRawData(error, 0, into.data(), into.size()) == into.size();
}

bool LldbMemory::write(Address address, std::span<const std::byte> bytes) {
  lldb::SBError error;
  return process_.WriteMemory(address, bytes.data(), bytes.size(), error) == bytes.size();
}

std::optional<Region> LldbMemory::region_at(Address address) {
  lldb::SBMemoryRegionInfo info;
  if (process_.GetMemoryRegionInfo(address, info).Fail()) return std::nullopt;
  // lldb-server reports a reservation with no access as unmapped, but it can read one.
  std::byte probe{};
  if (!info.IsMapped() && info.GetName() == nullptr && !read(address, {&probe, 1}))
    return std::nullopt;
  return to_region(info);
}

std::vector<Region> LldbMemory::regions() {
  const auto is_in_section = [&](Address address) {
    return target_.ResolveLoadAddress(address).GetSection().IsValid();
  };
  lldb::SBMemoryRegionInfoList list = process_.GetMemoryRegions();
  std::vector<Region> regions;
  for (uint32_t i = 0; i < list.GetSize(); ++i) {
    lldb::SBMemoryRegionInfo info;
    if (!list.GetMemoryRegionAtIndex(i, info)) continue;
    Region& region = regions.emplace_back(to_region(info));
    // LLDB calls a library's data readable even if a core file has left it out as unchanged.
    const Address last = region.end - 1;
    if (std::byte probe{}; region.has_contents && region.is_writable &&
                           (is_in_section(region.begin) || is_in_section(last)))
      region.has_contents = read(last, {&probe, 1});
  }
  return regions;
}

}  // namespace tensorpeek
