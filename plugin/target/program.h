#pragma once

#include <memory>
#include <string>
#include <vector>

#include "plugin/target/debugger.h"

namespace tensorpeek {

/// At most one object of each type, made on first use.
class Cache {
 public:
  template <class T>
  T& get() {
    static const size_t index = slot_count++;
    if (slots_.size() <= index) slots_.resize(index + 1);
    if (!slots_[index]) slots_[index] = std::make_shared<T>();
    return *static_cast<T*>(slots_[index].get());
  }
  void clear() { slots_.clear(); }

 private:
  static inline size_t slot_count = 0;

  std::vector<std::shared_ptr<void>> slots_;
};

class LineCache;

/// What is remembered of one process, by how long it holds (see ProcessInfo).
struct ProcessCaches {
  ProcessInfo info;
  Cache until_exit, until_library_change, until_next_stop, until_resume;
  LineCache* line_cache = nullptr;
};

/// The debugged program, for the length of one request.
class Program {
 public:
  /// Forgets what `memo` holds from an earlier run, stop or moment.
  Program(Debugger& debugger, const ProcessInfo& now, ProcessCaches& memo);

  Debugger& debugger() const { return *debugger_; }
  const ProcessInfo& info() const { return caches_->info; }
  Cache& until_exit() const { return caches_->until_exit; }
  /// For types and code, which end when their library is unloaded.
  Cache& until_library_change() const { return caches_->until_library_change; }
  Cache& until_next_stop() const { return caches_->until_next_stop; }
  Cache& until_resume() const { return caches_->until_resume; }
  LineCache*& line_cache() const { return caches_->line_cache; }

  /// A call in the expression may change anything, so it starts a new moment.
  Result<Value> evaluate(const std::string& expression) const;

  /// Our own calls change nothing that we remember, so the moment goes on.
  tl::expected<uint64_t, CallError> call(Address function, std::span<const uint64_t> arguments,
                                         std::chrono::seconds timeout) const;

  /// The one Type that stands for all that the debugger takes for the same, so that it is explored
  /// once.
  TypePtr intern(const TypePtr& type) const;

  Result<void> read(Address address, std::span<std::byte> into) const;

  template <class T>
  Result<T> read(Address address) const {
    T value{};
    TRY(read(address, std::as_writable_bytes(std::span(&value, 1))));
    return value;
  }

  /// False if they cannot be read. Of a large extent, only the start is looked at.
  bool is_all_zeros(const AddressRange& extent) const;

  /// The bytes before the first NUL, or the first `limit` of them. Not yet safe to show.
  Result<std::string> read_string(Address address, size_t limit) const;

 private:
  void catch_up(const ProcessInfo& now) const;

  Debugger* debugger_;
  ProcessCaches* caches_;
};

}  // namespace tensorpeek
