#pragma once

#include <algorithm>
#include <vector>

#include "plugin/core/value.h"

namespace tensorpeek {

/// The bytes of an object that have been written.
class Coverage {
 public:
  /// Gives whether any of the bytes are new.
  bool add(const Extent& bytes) {
    Address first_new = bytes.begin;
    for (const Extent& old : extents_) {
      if (old.contains(first_new)) first_new = old.end;
    }
    if (first_new >= bytes.end) return false;
    extents_.insert(std::ranges::upper_bound(extents_, bytes.begin, {}, &Extent::begin), bytes);
    return true;
  }

 private:
  std::vector<Extent> extents_;  // by their beginnings
};

}  // namespace tensorpeek
