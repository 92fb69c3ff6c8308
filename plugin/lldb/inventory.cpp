// What `tensor list` searches.

#include <lldb/API/SBMemoryRegionInfo.h>
#include <lldb/API/SBMemoryRegionInfoList.h>
#include <lldb/API/SBValueList.h>
#include <lldb/API/SBVariablesOptions.h>

#include "plugin/lldb/lldb_debugger.h"
#include "plugin/lldb/values.h"

namespace tensorpeek {

std::vector<Variable> LldbDebugger::frame_variables() {
  lldb::SBVariablesOptions wanted;
  wanted.SetIncludeArguments(true);
  wanted.SetIncludeLocals(true);
  wanted.SetInScopeOnly(true);
  wanted.SetIncludeRuntimeSupportValues(true);  // as g++ marks a lambda's captures
  const lldb::SBValueList values = frame_.GetVariables(wanted);
  std::vector<Variable> variables;
  for (uint32_t i = 0; i < values.GetSize(); ++i) {
    lldb::SBValue value = values.GetValueAtIndex(i);
    variables.push_back({std::string(text_of(value.GetName())), to_value(value)});
  }
  return variables;
}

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
        {info.GetRegionBase(), info.GetRegionEnd(), true, std::string(text_of(info.GetName()))});
  }
  return regions;
}

}  // namespace tensorpeek
