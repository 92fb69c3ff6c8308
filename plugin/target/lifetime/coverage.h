#pragma once

#include <algorithm>
#include <vector>

#include "plugin/target/value.h"

namespace tensorpeek {

/// The bytes of an object that have been written.
class Coverage {
 public:
  /// Gives whether any of the bytes are new.
  bool add(const AddressRange& bytes) {
    Address first_new = bytes.begin;
    for (const AddressRange& old : extents_) {
      if (old.contains(first_new)) first_new = old.end;
    }
    if (first_new >= bytes.end) return false;
    extents_.insert(std::ranges::upper_bound(extents_, bytes.begin, {}, &AddressRange::begin),
                    bytes);
    return true;
  }

 private:
  std::vector<AddressRange> extents_;  // by their beginnings
};

}  // namespace tensorpeek
