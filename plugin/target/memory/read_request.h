// What a read of memory asks for, and what it reports.
#pragma once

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

/// Whether a read may copy from a GPU, which takes a call into the program.
enum class DeviceAccess : uint8_t { forbidden, not_asked, read, sync_and_read };

/// What a read found out besides the bytes.
struct ReadReport {
  std::vector<Hole> holes;          // in the order of the requests
  std::optional<int> device_index;  // as the CUDA driver gave it
  bool capturing = false;           // A CUDA graph is being captured on a stream that we wait for.
  bool unsynced = false;            // The library may have queued work that was not waited for.

  /// Adds what a later read has found. Of the holes it keeps the first, which an error can name.
  void merge(const ReadReport& later) {
    if (holes.empty() && !later.holes.empty()) holes = {later.holes.front()};
    if (later.device_index) device_index = later.device_index;
    capturing = capturing || later.capturing;
    unsynced = unsynced || later.unsynced;
  }
};

}  // namespace tensorpeek
