#include "plugin/target/program.h"

#include <algorithm>
#include <array>
#include <map>

#include "formatter/base/text.h"
#include "plugin/target/memory/line_cache.h"

namespace tensorpeek {
namespace {

struct InternedTypes : std::multimap<std::pair<uint64_t, std::string>, TypePtr> {};
struct LoadedFiles : std::optional<std::vector<std::string>> {};

/// Turns macOS's `libname.5.0.dylib` into `libname.so.5.0`, and leaves any other name as it is.
std::string elf_style_name(std::string_view path) {
  constexpr std::string_view suffix = ".dylib";
  std::string name(path.substr(path.rfind('/') + 1));
  if (!name.ends_with(suffix)) return name;
  const size_t version = name.find('.');
  return name.erase(name.size() - suffix.size()).insert(version, ".so");
}

bool includes_library(const std::vector<std::string>& files, std::string_view library) {
  return std::ranges::any_of(
      files, [&](const auto& file) { return is_library(elf_style_name(file), library); });
}

/// A debugger's message may have several lines, and may quote the program's names.
std::string on_one_line(std::string_view message) {
  std::string line;
  while (!message.empty()) {
    const std::string_view part = message.substr(0, message.find('\n'));
    message.remove_prefix(std::min(part.size() + 1, message.size()));
    if (!trim(part).empty()) line.append(line.empty() ? "" : " ").append(printable(trim(part)));
  }
  return line;
}

}  // namespace

Program::Program(const Debugger& debugger, const ProcessInfo& now, ProcessCaches& caches,
                 Cache& session)
    : debugger_(&debugger), caches_(&caches), session_(&session) {
  expire_caches(now);
}

void Program::expire_caches(const ProcessInfo& now) const {
  const ProcessInfo before = std::exchange(caches_->info, now);
  const bool new_launch =
      before.launch != now.launch || before.pid != now.pid || before.kind != now.kind;
  const bool new_stop = new_launch || before.stop != now.stop;
  if (new_launch) caches_->until_exit.clear();
  if (new_launch || before.libraries != now.libraries) caches_->until_library_change.clear();
  if (new_stop) caches_->until_next_stop.clear();
  if (new_stop || before.resumes != now.resumes) caches_->until_resume.clear();
}

Result<Value> Program::evaluate(const std::string& expression, bool may_call) const {
  auto value = frames().evaluate(expression, may_call);
  if (expression.find('(') != std::string::npos) expire_caches(control().process());
  if (value && std::ranges::all_of(expression, is_identifier_character))
    value->variable = expression;
  if (value) return value;

  const std::string& message = value.error().message;
  const Error::Kind kind = value.error().kind;
  if (kind == Error::Kind::would_run_code) return fail(kind, "it would run code in the program");
  if (kind != Error::Kind::abandoned_call) return fail("{}", on_one_line(message));
  return fail(
      kind,
      "the call did not return, and no destructor has run for it, so the program's state may be "
      "damaged: restart the program before you trust it. The debugger says: {}",
      on_one_line(message));
}

Result<uint64_t> Program::call(Address function, std::span<const uint64_t> arguments,
                               std::chrono::seconds timeout) const {
  auto result = control().call(function, arguments, timeout);
  caches_->info = control().process();
  return result;
}

TypePtr Program::intern(const TypePtr& type) const {
  auto& types = until_library_change().get<InternedTypes>();
  const auto [first, last] = types.equal_range({type->identity_hash(), type->name()});
  const auto same = std::find_if(first, last, [&](const auto& known) {
    return known.second == type || known.second->is_same(*type);
  });
  if (same != last) return same->second;
  // LLDB may make a new copy of a type for each expression, and a bare name is never the same.
  constexpr int most_alike = 8;
  if (std::distance(first, last) == most_alike) types.erase(first);
  return types.emplace(std::pair(type->identity_hash(), type->name()), type)->second;
}

bool Program::has_library(std::string_view library) const {
  auto& files = until_library_change().get<LoadedFiles>();
  if (!files) files.emplace(symbols().loaded_files());
  return includes_library(*files, library);
}

bool Program::is_inside(std::string_view library) const {
  return includes_library(frames().files_on_stack(), library);
}

Result<void> Program::read(Address address, std::span<std::byte> into) const {
  if (line_cache() != nullptr && line_cache()->read(address, into)) return {};
  const ReadRequest request{address, into};
  if (HostMemory(*this).read({&request, 1}).empty()) return {};
  return fail("the {} bytes at {:#x} cannot be read", into.size(), address);
}

bool Program::is_all_zeros(const AddressRange& range) const {
  Bytes bytes(std::min<size_t>(range.size(), 256));
  return read(range.begin, bytes) && std::ranges::count(bytes, std::byte{}) == std::ssize(bytes);
}

Result<std::string> Program::read_string(Address address, size_t limit) const {
  std::string text;
  while (text.size() < limit) {
    // Aligned chunks never reach into a page that the string does not.
    std::array<char, 64> chunk{};
    const size_t size = chunk.size() - ((address + text.size()) % chunk.size());
    TRY(read(address + text.size(), std::as_writable_bytes(std::span(chunk.data(), size))));
    const std::string_view part(chunk.data(), size);
    text += part.substr(0, part.find('\0'));
    if (part.find('\0') != std::string_view::npos) break;
  }
  return text.substr(0, limit);
}

Failure Program::unreadable(Address address) const {
  std::string_view reason = "cannot be read";
  if (info().kind == ProcessInfo::Kind::core) reason = "is not in the core file";
  if (info().kind == ProcessInfo::Kind::recording) reason = "was not recorded";
  return fail("the memory at {:#x} {}", address, reason);
}

}  // namespace tensorpeek
