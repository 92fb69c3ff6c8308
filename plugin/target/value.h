// Defines addresses, and the values that a host passes to the rest of the plugin.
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

/// Represents a value of the program. A host resolves references before it makes one, and passes
/// pointers and integers as bytes in `held`.
struct Value {
  enum class Origin : uint8_t {
    program,
    optimized_out,
    /// The debugger copied the value before the program was last resumed, as for a history value or
    /// a watchpoint's old value. What it points to may have changed since.
    saved,
    /// The value has been found to be alive, or the user has vouched for it with `--as`.
    checked
  };

  TypePtr type;
  Address address = 0;                // an offset into `held`, if that is set
  std::shared_ptr<const Bytes> held;  // for a value that is not in the program's memory
  Origin origin = Origin::program;
  /// This is the address at which the program stores this number or pointer, or the reference that
  /// led to this object. It is 0 if that is not in memory.
  Address slot = 0;
  /// This names the variable through which the user reached the value, if the host knows it.
  std::string variable;
};

}  // namespace tensorpeek
