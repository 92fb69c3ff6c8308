// Tracks which bytes of an object have been written.
#pragma once

#include <algorithm>
#include <vector>

#include "plugin/target/value.h"

namespace tensorpeek {

class WrittenBytes {
 public:
  /// Adds the range, and returns true if any of its bytes had not been written before.
  bool add(const AddressRange& bytes) {
    Address first_new = bytes.begin;
    for (const AddressRange& old : ranges_) {
      if (old.contains(first_new)) first_new = old.end;
    }
    if (first_new >= bytes.end) return false;
    ranges_.insert(std::ranges::upper_bound(ranges_, bytes.begin, {}, &AddressRange::begin), bytes);
    return true;
  }

 private:
  std::vector<AddressRange> ranges_;  // sorted by `begin`
};

}  // namespace tensorpeek
