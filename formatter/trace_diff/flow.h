// Follows the values of a run from one operator to the next, by the storages that hold them. That
// tells which steps are never read, and which have the rounding errors of a narrow dtype.
#pragma once

#include <map>
#include <set>
#include <unordered_map>

#include "formatter/trace_diff/run.h"

namespace tensorpeek {

class Flow {
 public:
  explicit Flow(std::vector<Step>& steps) : steps_(steps) {}

  /// How much of an input an operator's result could show to be wrong.
  enum class Use : uint8_t { nothing, place, values };

  /// Marks what is read of the input, and returns its tolerance.
  double read(const TracedTensor& input, Use use);
  /// Takes the last of the steps, and the tolerance that it passes on.
  void write(const TracedTensor& output, double tolerance);

 private:
  /// Holds the indices of steps that are not yet read, by their part of a storage.
  using Parts = std::multimap<uint32_t, size_t>;

  struct Storage {
    double tolerance = 0;
    std::optional<size_t> whole;  // the latest step that has filled it
    std::set<uint32_t> parts_read;
    Parts writes, views;
  };

  void count_as_read(Storage& storage, const TracedTensor& tensor);
  void mark_read(Parts& parts, std::pair<Parts::iterator, Parts::iterator> range);

  std::vector<Step>& steps_;
  std::unordered_map<int64_t, Storage> storages_;
};

}  // namespace tensorpeek
