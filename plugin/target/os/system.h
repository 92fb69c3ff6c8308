// All that the plugin asks of the operating system beyond POSIX. A directory for each system
// implements this and cuda_driver.h. A port may start by saying no to everything.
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

/// A process on this machine, which is read many times faster than through a debugger.
class LocalProcess {
 public:
  /// Only if `pid` on this machine is proved to be the process that the debugger reads.
  static std::optional<LocalProcess> open(int pid, Memory& memory);

  /// False once it runs another program, or the system no longer lets it be read.
  bool is_still_open() const;

  /// How many of the requests, from the first, were read whole. Any thread may call it. It does not
  /// wait for memory that only the stopped program could supply.
  size_t read(std::span<const ReadRequest> requests) const;

 private:
  size_t copy(std::span<const ReadRequest> requests) const;

  int pid_ = 0;
  std::shared_ptr<const Residency> residency_;
  // Bytes that no other process has at that address.
  Address proof_address_ = 0;
  std::array<std::byte, 16> proof_{};
};

/// The cores that this process is allowed to run on.
int usable_cores();

/// The words that started this process.
std::vector<std::string> own_arguments();

/// The strings at those of the addresses that this process can read, cut at 256 bytes.
std::vector<std::string> own_texts_at(std::span<const Address> addresses);

/// Whether programs here may use the registers of Intel's AMX.
bool has_amx();

}  // namespace tensorpeek
