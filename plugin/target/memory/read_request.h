#pragma once

#include <optional>
#include <span>
#include <vector>

#include "plugin/target/debugger.h"

namespace tensorpeek {

/// Memory is readable, or not, in units of at least this size.
inline constexpr Address page_size = 4096;

/// Bytes to read, and where to put them.
struct ReadRequest {
  Address address;
  std::span<std::byte> into;
};

/// Addresses that could not be read.
using Hole = AddressRange;

enum class DeviceAccess : uint8_t { forbidden, not_asked, read, sync_and_read };

/// What a read found out besides the bytes.
struct ReadReport {
  std::vector<Hole> holes;          // in the order of the requests
  std::optional<int> device_index;  // as the CUDA driver gave it
  bool capturing = false;           // a CUDA graph is being captured on a stream that we wait for
  bool unsynced = false;  // the tensor's library may have queued work that was not waited for
};

}  // namespace tensorpeek
