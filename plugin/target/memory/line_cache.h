#pragma once

#include <vector>

#include "plugin/target/memory/host_memory.h"

namespace tensorpeek {

/// While a LineCache exists, small reads fetch and keep whole lines of memory, so that an object's
/// members cost one round trip to a remote target. The program must not run or change meanwhile.
class LineCache {
 public:
  explicit LineCache(const Program& program);
  ~LineCache();
  LineCache(const LineCache&) = delete;
  LineCache& operator=(const LineCache&) = delete;

  /// Returns false if the read is large, or its lines cannot be read whole.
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
