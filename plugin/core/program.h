#pragma once

#include <memory>
#include <string>
#include <vector>

#include "plugin/core/debugger.h"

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
struct ProcessMemo {
  ProcessInfo info;
  Cache for_run, for_libraries, for_stop, for_moment;
  LineCache* line_cache = nullptr;
};

/// The debugged program, for the length of one request.
class Program {
 public:
  /// Forgets what `memo` holds from an earlier run, stop or moment.
  Program(Debugger& debugger, const ProcessInfo& now, ProcessMemo& memo);

  Debugger& debugger() const { return *debugger_; }
  const ProcessInfo& info() const { return memo_->info; }
  Cache& for_run() const { return memo_->for_run; }
  /// For types and code, which end when their library is unloaded.
  Cache& for_libraries() const { return memo_->for_libraries; }
  Cache& for_stop() const { return memo_->for_stop; }
  Cache& for_moment() const { return memo_->for_moment; }
  LineCache*& line_cache() const { return memo_->line_cache; }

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
  bool is_all_zeros(const Extent& extent) const;

  /// The bytes before the first NUL, or the first `limit` of them. Not yet safe to show.
  Result<std::string> read_string(Address address, size_t limit) const;

 private:
  void catch_up(const ProcessInfo& now) const;

  Debugger* debugger_;
  ProcessMemo* memo_;
};

}  // namespace tensorpeek
