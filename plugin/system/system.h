// Reading a process on this machine directly, many times faster than through a debugger.
// This is the plugin's only use of Linux's own interfaces.
#pragma once

#include <optional>
#include <span>

#include "plugin/memory/piece.h"

namespace tensorpeek {

class LocalProcess {
 public:
  /// Only if `pid` on this machine is proved to be the process that the debugger reads.
  static std::optional<LocalProcess> open(int pid, Debugger& debugger);

  /// How many of the pieces, from the first, were read whole. Nothing if the system refuses.
  std::optional<size_t> read(std::span<const Piece> pieces) const;

 private:
  explicit LocalProcess(int pid) : pid_(pid) {}

  int pid_;
};

}  // namespace tensorpeek
