// Reports the progress of a long operation, and lets the user interrupt it with Ctrl-C.
#pragma once

#include <chrono>

#include "plugin/target/debugger.h"

namespace tensorpeek {

class Progress {
 public:
  Progress(Console& console, int64_t total) : console_(console), total_(total) {}
  ~Progress();
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;

  /// Records that `done` units of the total are finished. Fails if the user has pressed Ctrl-C.
  Result<void> reach(int64_t done);

 private:
  using Clock = std::chrono::steady_clock;

  Console& console_;
  int64_t total_;
  Clock::time_point start_ = Clock::now(), polled_ = start_;
  Clock::duration next_report_ = std::chrono::seconds(1);
  bool on_screen_ = false;
};

}  // namespace tensorpeek
