// Looks up types, symbols and libraries in LLDB.

#include <lldb/API/SBModule.h>
#include <lldb/API/SBSymbolContextList.h>

#include <set>

#include "formatter/base/text.h"
#include "plugin/lldb/api.h"
#include "plugin/lldb/lldb_debugger.h"
#include "plugin/lldb/values.h"

namespace tensorpeek {

TypePtr LldbSymbols::find_type(const std::string& name) {
  const lldb::SBType type = target_.FindFirstType(name.c_str());
  return type.IsValid() ? to_type(type) : nullptr;
}

// LLDB distinguishes two files' private types of the same name, but not templates instantiated with
// them.
bool LldbSymbols::may_confuse(const Type& type) {
  constexpr std::string_view prefix = "(anonymous namespace)::";
  std::string_view rest = type.name();
  for (size_t at = rest.find('<'); (at = rest.find(prefix, at)) != std::string_view::npos;) {
    at += prefix.size();
    const std::string name(rest.begin() + at, std::find_if_not(rest.begin() + at, rest.end(),
                                                               is_identifier_character));
    lldb::SBTypeList namesakes = frame_.GetModule().FindTypes(name.c_str());
    std::set<std::string> definitions;
    for (uint32_t i = 0; i < namesakes.GetSize(); ++i) {
      const TypePtr namesake = to_type(namesakes.GetTypeAtIndex(i));
      if (namesake->name().find(prefix) != std::string::npos && namesake->size() > 0)
        definitions.insert(namesake->definition());
    }
    if (definitions.size() > 1) return true;
  }
  return false;
}

// Before version 18, LLDB leaves DWARF 5's static members out of their class. It finds them as
// global variables, but those of a template only by their last name.
bool LldbSymbols::has_unlisted_static(const Type& type, std::string_view name) {
  if (lldb_version() >= 18) return false;
  const std::string qualified = fmt::format("{}::{}", type.name(), name);
  const lldb::SBValueList namesakes =
      target_.FindGlobalVariables(std::string(name).c_str(), UINT32_MAX);
  for (uint32_t i = 0; i < namesakes.GetSize(); ++i) {
    if (text_of(namesakes.GetValueAtIndex(i).GetName()) == qualified) return true;
  }
  return false;
}

std::vector<Address> LldbSymbols::find_symbol(const std::string& name, const std::string& library) {
  std::vector<Address> addresses;
  for (uint32_t m = 0; m < target_.GetNumModules(); ++m) {
    lldb::SBModule module = target_.GetModuleAtIndex(m);
    if (!is_library(file_of(module), library)) continue;
    lldb::SBSymbolContextList matches = module.FindSymbols(name.c_str());
    for (uint32_t i = 0; i < matches.GetSize(); ++i) {
      lldb::SBSymbol symbol = matches.GetContextAtIndex(i).GetSymbol();
      const bool defined =
          symbol.GetType() == lldb::eSymbolTypeCode || symbol.GetType() == lldb::eSymbolTypeData;
      const Address address = symbol.GetStartAddress().GetLoadAddress(target_);
      if (defined && address != LLDB_INVALID_ADDRESS) addresses.push_back(address);
    }
  }
  return addresses;
}

Symbol LldbSymbols::symbol_at(Address address) {
  lldb::SBAddress resolved = target_.ResolveLoadAddress(address);
  if (!resolved.GetModule().IsValid() && !target_.GetProcess().IsValid())
    resolved = target_.ResolveFileAddress(address);
  return {std::string(text_of(resolved.GetSymbol().GetName())),
          std::string(file_of(resolved.GetModule()))};
}

std::vector<SourceLine> LldbSymbols::source_lines_at(Address address) {
  lldb::SBAddress resolved = target_.ResolveLoadAddress(address);
  if (!resolved.GetFunction().IsValid()) return {};
  SourceLine at{path_of(resolved.GetLineEntry().GetFileSpec()),
                static_cast<int>(resolved.GetLineEntry().GetLine())};
  std::vector<SourceLine> lines;
  for (lldb::SBBlock block = resolved.GetBlock().GetContainingInlinedBlock(); block.IsValid();
       block = block.GetParent().GetContainingInlinedBlock()) {
    lines.push_back({at.path, at.line, std::string(text_of(block.GetInlinedName()))});
    at = {path_of(block.GetInlinedCallSiteFile()),
          static_cast<int>(block.GetInlinedCallSiteLine())};
  }
  lines.push_back({at.path, at.line, std::string(text_of(resolved.GetFunction().GetName()))});
  std::erase_if(lines, [](const SourceLine& line) { return line.line == 0; });
  return lines;
}

std::vector<std::string> LldbSymbols::loaded_files() {
  std::vector<std::string> files;
  for (uint32_t m = 0; m < target_.GetNumModules(); ++m) {
    // LLDB still lists the libraries of an earlier launch.
    const lldb::SBModule module = target_.GetModuleAtIndex(m);
    if (module.GetObjectFileHeaderAddress().GetLoadAddress(target_) != LLDB_INVALID_ADDRESS)
      files.emplace_back(file_of(module));
  }
  return files;
}

}  // namespace tensorpeek
