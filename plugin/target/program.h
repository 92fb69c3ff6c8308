#pragma once

#include "plugin/target/cache.h"
#include "plugin/target/debugger.h"

namespace tensorpeek {

class LineCache;

/// What is remembered of one process, sorted by how long it stays true.
struct ProcessCaches {
  ProcessInfo info;
  Cache until_exit, until_library_change, until_next_stop, until_resume;
  LineCache* line_cache = nullptr;
};

/// The debugged program, for the length of one request. It is cheap to copy.
class Program {
 public:
  /// Clears those of `caches` that have expired by `now`.
  Program(const Debugger& debugger, const ProcessInfo& now, ProcessCaches& caches, Cache& session);

  Memory& memory() const { return debugger_->memory; }
  Symbols& symbols() const { return debugger_->symbols; }
  Frames& frames() const { return debugger_->frames; }
  Control& control() const { return debugger_->control; }
  Console& console() const { return debugger_->console; }
  const ProcessInfo& info() const { return caches_->info; }

  /// Holds what the user has made, such as snapshots, until the debugger exits.
  Cache& session_state() const { return *session_; }
  Cache& until_exit() const { return caches_->until_exit; }
  /// This is for types and code, which end when their library is unloaded.
  Cache& until_library_change() const { return caches_->until_library_change; }
  Cache& until_next_stop() const { return caches_->until_next_stop; }
  Cache& until_resume() const { return caches_->until_resume; }
  LineCache*& line_cache() const { return caches_->line_cache; }

  /// A call in the expression may change anything, so it counts as resuming the program.
  Result<Value> evaluate(const std::string& expression, bool may_call) const;
  /// Our own calls change nothing that is cached, so they do not count as resuming the program.
  Result<uint64_t> call(Address function, std::span<const uint64_t> arguments,
                        std::chrono::seconds timeout) const;
  /// Returns one shared Type for all equal types, so that its members are loaded only once.
  TypePtr intern(const TypePtr& type) const;

  /// `library` is the start of a file's name, such as `libc.so`, which also finds `libc.dylib`.
  bool has_library(std::string_view library) const;
  /// Whether any frame of the selected thread is in that library.
  bool is_inside(std::string_view library) const;

  Result<void> read(Address address, std::span<std::byte> into) const;
  template <class T>
  Result<T> read(Address address) const {
    T value{};
    TRY(read(address, std::as_writable_bytes(std::span(&value, 1))));
    return value;
  }
  /// Returns false if the bytes cannot be read. It looks only at the start of a large range.
  bool is_all_zeros(const AddressRange& range) const;
  /// The bytes before the first NUL, or the first `limit` of them. They are not yet safe to show.
  Result<std::string> read_string(Address address, size_t limit) const;
  /// The error for an address that could not be read, worded for a process, a core or a recording.
  Failure unreadable(Address address) const;

 private:
  void expire_caches(const ProcessInfo& now) const;

  const Debugger* debugger_;
  ProcessCaches* caches_;
  Cache* session_;
};

}  // namespace tensorpeek
