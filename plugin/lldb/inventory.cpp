// What `tensor list --all` searches.

#include <lldb/API/SBMemoryRegionInfo.h>
#include <lldb/API/SBMemoryRegionInfoList.h>

#include "plugin/lldb/lldb_debugger.h"
#include "plugin/lldb/values.h"

namespace tensorpeek {

std::vector<Region> LldbDebugger::writable_regions() {
  lldb::SBMemoryRegionInfoList list = process_.GetMemoryRegions();
  std::vector<Region> regions;
  for (uint32_t i = 0; i < list.GetSize(); ++i) {
    lldb::SBMemoryRegionInfo info;
    if (!list.GetMemoryRegionAtIndex(i, info) || !info.IsReadable() || !info.IsWritable()) continue;
    // A core leaves out the data of a file that the program has not changed.
    const Address last = info.GetRegionEnd() - 1;
    const auto in_file = [&](Address at) {
      return target_.ResolveLoadAddress(at).GetSection().IsValid();
    };
    if (std::byte probe{};
        (in_file(info.GetRegionBase()) || in_file(last)) && !read(last, {&probe, 1}))
      continue;
    regions.push_back(
        {{info.GetRegionBase(), info.GetRegionEnd()}, true, std::string(text_of(info.GetName()))});
  }
  return regions;
}

}  // namespace tensorpeek
