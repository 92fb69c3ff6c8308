#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "plugin/target/type.h"

namespace tensorpeek {

using Address = uint64_t;
using Bytes = std::vector<std::byte>;

struct AddressRange {
  Address begin = 0, end = 0;

  size_t size() const { return end - begin; }
  bool contains(Address address) const { return address >= begin && address < end; }
  bool overlaps(const AddressRange& other) const { return begin < other.end && other.begin < end; }
};

/// A value of the program. Hosts resolve references, and hold pointers and integers as bytes.
struct Value {
  enum class Origin : uint8_t {
    program,
    optimized_out,
    /// A copy that the debugger took before the program last ran, such as a history value or a
    /// watchpoint's old value. What it points to may have changed since.
    saved,
    /// It has been found to be alive, or the user has said so with `--as`.
    checked
  };

  TypePtr type;
  Address address = 0;                // an offset into `held`, where that is set
  std::shared_ptr<const Bytes> held;  // for a value that is not in the program's memory
  Origin origin = Origin::program;
  /// Where the program keeps this number or pointer, or the reference that led to this object.
  /// It is 0 if that is not in memory.
  Address slot = 0;
  /// The variable that the user reached it from, if the host knows.
  std::string variable;
};

}  // namespace tensorpeek
