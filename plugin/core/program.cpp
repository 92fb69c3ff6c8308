#include "plugin/core/program.h"

#include <array>
#include <map>

#include "plugin/memory/line_cache.h"

namespace tensorpeek {
namespace {

struct InternedTypes : std::map<std::pair<std::string, int64_t>, TypePtr> {};

}  // namespace

Program::Program(Debugger& debugger, const ProcessInfo& now, ProcessMemo& memo)
    : debugger_(&debugger), memo_(&memo) {
  const ProcessInfo before = std::exchange(memo.info, now);
  const bool new_run = before.run != now.run || before.pid != now.pid || before.kind != now.kind;
  const bool new_stop = new_run || before.stop != now.stop;
  if (new_run) memo.for_run.clear();
  if (new_stop) memo.for_stop.clear();
  if (new_stop || before.moment != now.moment) memo.for_moment.clear();
}

tl::expected<uint64_t, CallError> Program::call(Address function,
                                                std::span<const uint64_t> arguments,
                                                std::chrono::seconds timeout) const {
  auto result = debugger_->call(function, arguments, timeout);
  memo_->info = debugger_->process();
  return result;
}

TypePtr Program::intern(const TypePtr& type) const {
  auto& types = for_run().get<InternedTypes>();
  return types.try_emplace({type->name(), type->size()}, type).first->second;
}

Result<void> Program::read(Address address, std::span<std::byte> into) const {
  if (line_cache() != nullptr && line_cache()->read(address, into)) return {};
  const Piece piece{address, into};
  if (HostMemory(*this).read({&piece, 1}).empty()) return {};
  return fail("the {} bytes at {:#x} cannot be read", into.size(), address);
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

}  // namespace tensorpeek
