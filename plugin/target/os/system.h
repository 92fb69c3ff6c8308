// Declares what the plugin needs from the operating system beyond POSIX. Both linux/ and portable/,
// which serves every other system, implement this and cuda_driver.h.
#pragma once

#include <array>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "plugin/target/memory/read_request.h"

namespace tensorpeek {

class Residency;

/// Reads a process on this machine directly, which is many times faster than through a debugger.
class LocalProcess {
 public:
  /// Returns nullopt unless the local process `pid` is proved to be the one being debugged.
  static std::optional<LocalProcess> open(int pid, Memory& memory);

  /// Returns false after an exec, or once the system no longer allows the process to be read.
  bool is_still_open() const;

  /// Returns how many of the leading requests were read completely. Any thread may call this. It
  /// does not wait for memory that only the stopped program could supply.
  size_t read(std::span<const ReadRequest> requests) const;

 private:
  size_t copy(std::span<const ReadRequest> requests) const;

  int pid_ = 0;
  std::shared_ptr<const Residency> residency_;
  // These random bytes identify the process, as no other has them at that address.
  Address fingerprint_address_ = 0;
  std::array<std::byte, 16> fingerprint_{};
};

/// Returns the number of cores that the debugger's process is allowed to run on.
int usable_cores();

/// Returns the command line of the debugger's process.
std::vector<std::string> own_arguments();

/// Reads C strings of up to 256 bytes from the debugger's own memory, skipping unreadable
/// addresses.
std::vector<std::string> own_texts_at(std::span<const Address> addresses);

/// Returns true if this machine supports Intel's AMX registers.
bool has_amx();

/// Fails where there is no agent for `tensor catch` and `tensor trace` to load into the program.
Result<void> check_has_agent();

}  // namespace tensorpeek
