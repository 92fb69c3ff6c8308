// Remembers something about each of some storages, for as long as the program uses them.
#pragma once

#include <atomic>
#include <mutex>
#include <unordered_map>

#include "plugin/agent/operation.h"

namespace tensorpeek::agent {

/// Any thread may use it. The functions that it is given run under its lock.
template <class T>
class StorageMap {
 public:
  /// A healthy run need not take the lock.
  bool was_never_used() const { return !is_used_; }

  /// Returns what `look` makes of the storage's entry, or of a blank one.
  auto read(const void* storage, const auto& look) {
    const std::scoped_lock lock(mutex_);
    const auto found = entries_.find(storage);
    return found != entries_.end() ? look(found->second.value) : look(T());
  }
  void change(const void* storage, Pin pin, const auto& edit) {
    Map unused;  // Dropping a pin runs the library's code, so that waits until the lock is free.
    const std::scoped_lock lock(mutex_);
    if (entries_.size() > next_sweep_) sweep_into(unused);
    is_used_ = true;
    Entry& entry = entries_[storage];
    if (pin != nullptr && !entry.is_in_use) entry.is_in_use = pin(storage);
    edit(entry.value);
  }
  void erase(const void* storage) {
    if (was_never_used()) return;
    typename Map::node_type unused;
    const std::scoped_lock lock(mutex_);
    unused = entries_.extract(storage);
  }
  void for_each(const auto& look) {
    const std::scoped_lock lock(mutex_);
    for (const auto& [storage, entry] : entries_) {
      if (!entry.is_gone()) look(entry.value);
    }
  }

 private:
  struct Entry {
    T value;
    std::function<bool()> is_in_use;

    bool is_gone() const { return is_in_use && !is_in_use(); }
  };
  using Map = std::unordered_map<const void*, Entry>;

  void sweep_into(Map& unused) {
    for (auto next = entries_.begin(); next != entries_.end();) {
      const auto entry = next++;
      if (entry->second.is_gone()) unused.insert(entries_.extract(entry));
    }
    next_sweep_ = (2 * entries_.size()) + 64;
  }

  std::mutex mutex_;
  Map entries_;
  std::atomic<bool> is_used_ = false;
  size_t next_sweep_ = 0;
};

}  // namespace tensorpeek::agent
