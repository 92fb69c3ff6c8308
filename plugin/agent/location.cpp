#include "plugin/agent/location.h"

#include <dlfcn.h>
#include <unwind.h>

#include <algorithm>
#include <mutex>
#include <unordered_map>

#include "plugin/agent/debugger.h"
#include "plugin/agent/system.h"

namespace tensorpeek::agent {
namespace {

enum class Caller : uint8_t { library, interpreter, function_only, source_line };

struct KnownCaller {
  Caller kind;
  Location location;
};

struct KnownCallers {
  std::mutex mutex;
  std::unordered_map<uint64_t, KnownCaller> by_address;
};

Dl_info module_at(const void* address) {
  Dl_info module{};
  dladdr(address, &module);
  return module;
}

/// Only the debugger has the line tables, so it is asked once about each of the user's calls.
std::optional<KnownCaller> identify(const void* return_address) {
  constexpr auto libraries =
      std::to_array<std::string_view>({"libtensorpeek_agent", "libtorch", "libc10", "libggml",
                                       "libllama.", "libstdc++", "libc.so", "libgomp"});
  static const void* const interpreter = find_symbol(nullptr, "PyEval_EvalCode");
  const Dl_info module = module_at(return_address);
  std::string_view file = module.dli_fname != nullptr ? module.dli_fname : "";
  file.remove_prefix(file.rfind('/') + 1);
  // An executable that embeds Python may also have the user's own C++ in it.
  const bool is_python = file.starts_with("libtorch_python") || file.starts_with("libpython") ||
                         (interpreter != nullptr && file.starts_with("python"));
  if (is_python) return KnownCaller{Caller::interpreter};
  if (std::ranges::any_of(libraries, [&](auto name) { return file.starts_with(name); }))
    return KnownCaller{Caller::library};

  CallSite site{reinterpret_cast<uint64_t>(return_address)};
  ask(Question::call_site, &site);
  if (site.kind == CallSite::Kind::unanswered) return std::nullopt;
  if (site.kind == CallSite::Kind::library_header) return KnownCaller{Caller::library};
  return KnownCaller{
      site.kind == CallSite::Kind::source_line ? Caller::source_line : Caller::function_only,
      {site.file.data(), site.function.data(), site.line, site.return_address}};
}

const KnownCaller* caller_at(uint64_t return_address) {
  auto& known = lasting<KnownCallers>();
  std::unique_lock lock(known.mutex);
  if (const auto found = known.by_address.find(return_address); found != known.by_address.end())
    return &found->second;
  lock.unlock();
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  auto caller = identify(reinterpret_cast<const void*>(return_address));
  if (!caller) return nullptr;
  lock.lock();
  return &known.by_address.emplace(return_address, *std::move(caller)).first->second;
}

/// Keeps the innermost caller that has a line, or failing that a name.
_Unwind_Reason_Code visit_frame(_Unwind_Context* frame, void* result) {
  const KnownCaller*& best = *static_cast<const KnownCaller**>(result);
  const uint64_t address = _Unwind_GetIP(frame);
  const KnownCaller* caller = address != 0 ? caller_at(address) : nullptr;
  if (caller == nullptr || caller->kind == Caller::interpreter) return _URC_END_OF_STACK;
  if (caller->kind == Caller::source_line ||
      (caller->kind == Caller::function_only && best == nullptr))
    best = caller;
  return caller->kind == Caller::source_line ? _URC_END_OF_STACK : _URC_NO_REASON;
}

}  // namespace

Location users_location() {
  const KnownCaller* native = nullptr;
  _Unwind_Backtrace(visit_frame, static_cast<void*>(&native));
  if (native != nullptr && native->kind == Caller::source_line) return native->location;
  return python_location().value_or(native != nullptr ? native->location : Location{});
}

}  // namespace tensorpeek::agent
