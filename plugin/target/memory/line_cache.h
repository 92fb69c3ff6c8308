#pragma once

#include <vector>

#include "plugin/target/memory/host_memory.h"

namespace tensorpeek {

/// While one lives, the program's small reads fetch whole lines of memory, once each, so that the
/// members of an object take one trip to a remote target. Nothing may run or write meanwhile.
class LineCache {
 public:
  explicit LineCache(const Program& program);
  ~LineCache();
  LineCache(const LineCache&) = delete;
  LineCache& operator=(const LineCache&) = delete;

  /// False if the read is large, or its lines cannot be read whole.
  bool read(Address address, std::span<std::byte> into);

 private:
  struct Lines {
    Address begin;
    Bytes bytes;
  };

  const Program& program_;
  LineCache* outer_;
  std::vector<Lines> fetched_;
};

}  // namespace tensorpeek
