#pragma once

#include <memory>
#include <vector>

namespace tensorpeek {

/// Holds at most one object of each type, which is made on first use. It lets any layer keep state
/// for a process or a session without the owner of the cache knowing its type.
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

}  // namespace tensorpeek
