#include "plugin/lldb/lldb_debugger.h"

#include <fmt/ranges.h>
#include <lldb/API/SBBroadcaster.h>
#include <lldb/API/SBEvent.h>
#include <lldb/API/SBListener.h>
#include <lldb/API/SBMemoryRegionInfo.h>
#include <lldb/API/SBModule.h>
#include <lldb/API/SBSection.h>
#include <lldb/API/SBSymbolContextList.h>
#include <lldb/API/SBThread.h>

#include <set>

#include "formatter/base/text.h"
#include "plugin/expressions/syntax.h"
#include "plugin/lldb/expressions.h"
#include "plugin/lldb/values.h"

namespace tensorpeek {
namespace {

bool is_named(const lldb::SBModule& module, const std::string& prefix) {
  return file_of(module).starts_with(prefix);
}

/// Grows whenever a target loads or unloads a library.
uint64_t library_changes(const lldb::SBTarget& target) {
  // Never destroyed, as LLDB is gone by the time that statics are.
  static auto& listener = *new lldb::SBListener("tensorpeek");
  static uint64_t changes = 0;
  if (!target.IsValid()) return changes;
  target.GetBroadcaster().AddListener(listener, lldb::SBTarget::eBroadcastBitModulesLoaded |
                                                    lldb::SBTarget::eBroadcastBitModulesUnloaded |
                                                    lldb::SBTarget::eBroadcastBitSymbolsLoaded);
  // Asking an empty queue for an event sleeps for a tick of the timer, and peeking does not.
  for (lldb::SBEvent event; listener.PeekAtNextEvent(event) && listener.GetNextEvent(event);) {
    // LLDB loads the code of its own expressions as modules, which lldb-dap does at each stop.
    const std::string_view file = file_of(lldb::SBTarget::GetModuleAtIndexFromEvent(0, event));
    if (!file.empty() && file.find("__lldb_") == std::string_view::npos) ++changes;
  }
  return changes;
}

/// An exec keeps the process and changes the executable. Asking for that is slow, so the answer is
/// kept until a library is loaded.
uint64_t run_of(lldb::SBTarget& target, lldb::SBProcess& process, uint64_t libraries) {
  static std::pair<uint32_t, uint64_t> known_for;
  static uint64_t executable = 0;
  const std::pair now(process.GetUniqueID(), libraries);
  if (std::exchange(known_for, now) != now)
    executable = std::hash<std::string_view>()(text_of(target.GetExecutable().GetFilename()));
  return now.first ^ executable;
}

Failure call_error(const std::string& reason, bool is_abandoned) {
  return fail(is_abandoned ? Error::Kind::abandoned_call : Error::Kind::other, "{}", reason);
}

}  // namespace

LldbDebugger::LldbDebugger(const lldb::SBTarget& target, const lldb::SBFrame& frame)
    : target_(target), process_(target_.GetProcess()), frame_(frame) {}

ProcessInfo LldbDebugger::process() {
  ProcessInfo info{.target = target_.GetDebugger().GetIndexOfTarget(target_),
                   .libraries = library_changes(target_)};
  if (const uint32_t bytes = target_.GetAddressByteSize())
    info.pointer_bytes = static_cast<int>(bytes);
  const lldb::StateType state = process_.GetState();
  if (!process_.IsValid() || state == lldb::eStateExited || state == lldb::eStateDetached)
    return info;
  info.kind = is_core(process_) ? ProcessInfo::Kind::core : ProcessInfo::Kind::live;
  info.pid = static_cast<int>(process_.GetProcessID());
  info.launch = run_of(target_, process_, info.libraries);
  info.stop = process_.GetStopID(false);
  info.resumes = process_.GetStopID(true);
  return info;
}

Result<Value> LldbDebugger::evaluate(const std::string& expression, bool may_call) {
  // Names and members need no compiler. In anything more, a variable path has rules of its own: it
  // takes a map's key for a position.
  const Path path = parse_path(expression);
  const bool is_path = expression.find_first_of("[(*&") == std::string::npos &&
                       postfix_length(path.head) == path.head.size();
  lldb::SBValue value =
      is_path ? frame_.GetValueForVariablePath(expression.c_str(), lldb::eNoDynamicValues)
              : lldb::SBValue();
  value.SetPreferSyntheticValue(false);  // LLDB 22's printer can crash on a g++ unique_ptr
  if (value.IsValid()) return to_value(value, expression);

  if (!target_.IsValid()) return fail("there is no program");
  if (const auto original = find_in_core(target_, frame_, expression))
    return to_value(*original, expression);

  value = evaluate_in(target_, frame_, expression, quiet_options(may_call));
  if (!value.IsValid() || value.GetError().Fail()) {
    const std::string reason = complaint(value);
    const bool refused = !may_call && reason.find("Interpreter") != std::string::npos;
    if (!refused)
      return call_error(reason, reason.find("xecution was interrupted") != std::string::npos);
    // Only compiled code can reach a static member by its name.
    const lldb::SBValueList statics = target_.FindGlobalVariables(expression.c_str(), 2);
    if (statics.GetSize() != 1) return fail(Error::Kind::would_run_code, "");
    value = statics.GetValueAtIndex(0);
  }
  return to_value(value, expression);
}

Symbol LldbDebugger::symbol_at(Address address) {
  lldb::SBAddress place = target_.ResolveLoadAddress(address);
  if (!place.GetModule().IsValid() && !process_.IsValid())
    place = target_.ResolveFileAddress(address);
  return {std::string(text_of(place.GetSymbol().GetName())),
          std::string(file_of(place.GetModule()))};
}

TypePtr LldbDebugger::find_type(const std::string& name) {
  const lldb::SBType type = target_.FindFirstType(name.c_str());
  return type.IsValid() ? to_type(type) : nullptr;
}

// LLDB tells apart the private types of two files, but not one template of each.
bool LldbDebugger::may_confuse(const Type& type) {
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

std::vector<Address> LldbDebugger::find_symbol(const std::string& name,
                                               const std::string& library) {
  std::vector<Address> addresses;
  for (uint32_t m = 0; m < target_.GetNumModules(); ++m) {
    lldb::SBModule module = target_.GetModuleAtIndex(m);
    if (!is_named(module, library)) continue;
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

bool LldbDebugger::has_library(const std::string& library) {
  for (uint32_t m = 0; m < target_.GetNumModules(); ++m) {
    // LLDB goes on listing the libraries of an earlier run.
    const lldb::SBModule module = target_.GetModuleAtIndex(m);
    if (is_named(module, library) &&
        module.GetObjectFileHeaderAddress().GetLoadAddress(target_) != LLDB_INVALID_ADDRESS)
      return true;
  }
  return false;
}

bool LldbDebugger::read(Address address, std::span<std::byte> into) {
  lldb::SBError error;
  // A read ends early where one segment of a core file meets the next.
  while (!into.empty()) {
    const size_t count = process_.ReadMemory(address, into.data(), into.size(), error);
    if (count == 0) break;
    address += count;
    into = into.subspan(count);
  }
  if (into.empty()) return true;

  // A core file leaves out what is read-only in the program's files.
  lldb::SBAddress place = target_.ResolveLoadAddress(address);
  lldb::SBSection section = place.GetSection();
  if (!section.IsValid() || (section.GetPermissions() & lldb::ePermissionsWritable) != 0)
    return false;
  lldb::SBData data = section.GetSectionData(place.GetOffset(), into.size());
  return data.ReadRawData(error, 0, into.data(), into.size()) == into.size();
}

std::optional<Region> LldbDebugger::region_at(Address address) {
  lldb::SBMemoryRegionInfo info;
  if (process_.GetMemoryRegionInfo(address, info).Fail()) return std::nullopt;
  // lldb-server reports a reservation with no access as unmapped, but it can read one.
  std::byte probe{};
  if (!info.IsMapped() && info.GetName() == nullptr && !read(address, {&probe, 1}))
    return std::nullopt;
  return Region{{info.GetRegionBase(), info.GetRegionEnd()},
                info.IsReadable(),
                std::string(text_of(info.GetName()))};
}

int LldbDebugger::terminal_width() {
  return static_cast<int>(target_.GetDebugger().GetTerminalWidth());
}

bool LldbDebugger::is_inside(const std::string& library) {
  lldb::SBThread thread = frame_.GetThread();
  for (uint32_t i = 0;; ++i) {
    const lldb::SBFrame frame = thread.GetFrameAtIndex(i);
    if (!frame.IsValid()) return false;
    if (is_named(frame.GetModule(), library)) return true;
  }
}

bool LldbDebugger::write(Address address, std::span<const std::byte> bytes) {
  lldb::SBError error;
  return process_.WriteMemory(address, bytes.data(), bytes.size(), error) == bytes.size();
}

Result<uint64_t> LldbDebugger::call(Address function, std::span<const uint64_t> arguments,
                                    std::chrono::seconds timeout) {
  const std::string expression =
      fmt::format("((unsigned long (*)(unsigned long, ...)){:#x})({:#x}UL)", function,
                  fmt::join(arguments, "UL, "));
  lldb::SBExpressionOptions options = quiet_options(true);
  options.SetLanguage(lldb::eLanguageTypeC99);
  options.SetIgnoreBreakpoints(true);
  options.SetUnwindOnError(true);
  options.SetTimeoutInMicroSeconds(std::chrono::microseconds(timeout).count());
  const uint32_t moment = process_.GetStopID(true);
  lldb::SBValue result = frame_.EvaluateExpression(expression.c_str(), options);
  if (result.IsValid() && result.GetError().Success()) return result.GetValueAsUnsigned();
  return call_error(complaint(result), process_.GetStopID(true) != moment);
}

}  // namespace tensorpeek
